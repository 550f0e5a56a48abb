import { Injectable } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { Models, Needs, Voices, wantsTranscript, type Listing } from '@renderhall/providers';
import { isEdit, Sources, sourcesOf, type JobRequest } from '@renderhall/timeline';
import { stringify } from 'safe-stable-stringify';
import project from '../../../../package.json' with { type: 'json' };
import { JobSources } from '../job-sources.js';
import type { StepContext } from '../step-context.js';
import { hasVariants } from '../variants/rows.js';
import { WorkCache } from '../work-cache.js';

export type ModelUse = Pick<Listing, 'id' | 'kind'> & {
  provider?: string;
  model?: string;
  prompt?: string;
  params?: object;
};

/** An output's `provenance` column. `models` includes those behind any source that was itself made here. */
export type Provenance = {
  tool: string;
  renderer: { name: 'Renderhall'; version: string; ffmpeg: string };
  sources: { assetId: string; name: string; sha256: string }[];
  models: ModelUse[];
};

/** A voice's prompt is its text, which may be a book. The job's request has all of it. */
const MAX_SPOKEN_CHARACTERS = 2000;

/** Works out where an output comes from. */
@Injectable()
export class Provenances {
  constructor(
    private readonly db: Database,
    private readonly sources: JobSources,
    private readonly cache: WorkCache,
    private readonly models: Models,
    private readonly needs: Needs,
    private readonly voices: Voices,
  ) {}

  async of(job: JobRequest, { claim }: StepContext): Promise<Provenance> {
    const files = await this.sources.of(claim.job.id);
    const sources = sourcesOf(job.request).flatMap((assetId) => {
      const file = files.get(assetId);
      return file ? [{ assetId, name: file.name, sha256: file.sha256 }] : [];
    });
    // By content, so that an output that was downloaded and sent again is still known.
    const earlier = await this.db.asset.findMany({
      where: { accountId: claim.job.accountId, sha256: { in: sources.map(({ sha256 }) => sha256) } },
      select: { provenance: true },
      orderBy: { createdAt: 'asc' },
    });
    const models = [
      ...this.modelsOf(job, new Sources(files), claim.job.accountId),
      ...earlier.flatMap(({ provenance }) => (provenance as Provenance | null)?.models ?? []),
    ];
    return {
      tool: job.tool,
      renderer: { name: 'Renderhall', version: project.version, ffmpeg: this.cache.ffmpeg.split(' ').at(-1) ?? '' },
      sources,
      models: [...new Map(models.map((model) => [stringify(model), model])).values()],
    };
  }

  private modelsOf(job: JobRequest, sources: Sources, accountId: string): ModelUse[] {
    if (job.tool === 'generate') {
      const { model: id, prompt, params } = job.request;
      // The operator may have taken it out of the catalogue while it ran.
      const { kind = 'video', provider, model } = this.models.all.find(({ entry }) => entry.id === id)?.entry ?? {};
      return [{ id, kind, provider, model: model || undefined, prompt, params }];
    }
    // The only output of a request that still has its variants is their manifest.
    if (!isEdit(job) || hasVariants(job)) return [];
    const byVoice = Map.groupBy(this.needs.readings(job, sources, accountId), ({ voice }) => voice);
    const voices = [...byVoice].map(([{ id, kind, provider, model }, readings]): ModelUse => {
      const text = readings.flatMap(({ script }) => script.lines.map((line) => line.text)).join(' ');
      const prompt =
        text.length > MAX_SPOKEN_CHARACTERS ? `${text.slice(0, MAX_SPOKEN_CHARACTERS).toWellFormed()}…` : text;
      return { id, kind, provider, model, prompt };
    });
    if (!wantsTranscript(job)) return voices;
    const { id, kind, provider } = this.voices.requireTranscriber().listing;
    return [...voices, { id, kind, provider }];
  }
}
