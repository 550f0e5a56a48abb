import { setImmediate as letOthersRun } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { costOf, Models, Needs, totalOf, Voices, voiceWarnings, wantsTranscript } from '@renderhall/providers';
import { dryRun, isEdit, knowsAll, rowsOf, Sources, summarize, variantsOf } from '@renderhall/timeline';
import type { DryRun, EditRequest, JobRequest, Media, RenderRequest, SourceFile, Warning } from '@renderhall/timeline';
import { EarlyTexts } from './early-texts.js';
import type { Resolved } from './resolve-sources.js';
import type { Submission } from './submission.js';

type Files = ReadonlyMap<string, SourceFile>;

const unplanned = (costUsd: number | null): DryRun => ({
  duration: null,
  scenes: [],
  warnings: [],
  estimate: { seconds: null, costUsd },
});

/** Whether a request may call on a provider, or has rows to check. Any other costs nothing, and a worker finds its mistakes. */
export function needsPreview({ tool, request }: JobRequest): boolean {
  if (tool !== 'render') return tool === 'speak' || tool === 'transcribe' || tool === 'generate';
  const { timeline, variants } = request;
  const isSpoken = [timeline, ...timeline.scenes].some(({ narration }) => narration?.text !== undefined);
  return isSpoken || variants !== undefined || wantsTranscript({ tool, request });
}

/** Plans and prices a request as far as its known sources allow, and throws the mistakes that this shows. */
@Injectable()
export class Preview {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly texts: EarlyTexts,
    private readonly models: Models,
    private readonly needs: Needs,
    private readonly voices: Voices,
  ) {}

  async of(submission: Submission, resolved: Resolved): Promise<DryRun> {
    const { job } = resolved;
    if (job.tool !== 'generate' && !isEdit(job)) return unplanned(0);
    const files = await this.known(submission, resolved);
    if (job.tool === 'generate') {
      const { usd, params } = this.models.get(job.request.model).order(job.request, new Sources(files));
      const duration = typeof params['duration'] === 'number' ? params['duration'] : null;
      return { ...unplanned(usd), duration };
    }
    if (job.tool === 'render' && typeof job.request.variants === 'string') return unplanned(null);
    const { requests, failures } = await this.requestsOf(job, files);
    const [first = job] = requests;
    const planned = dryRun(first, files, this.config.limits);
    const readings = this.needs.readings(first, new Sources(files), submission.accountId);
    const warnings = summarize([...failures, ...(planned.warnings as Warning[]), ...voiceWarnings(readings)]);
    const costUsd = await this.quote(requests, new Sources(files), submission.accountId);
    return { ...planned, warnings, estimate: { seconds: first === job ? planned.estimate.seconds : null, costUsd } };
  }

  /** A request's variants, or else itself. A row that is wrong is only reported, unless every one is. */
  private async requestsOf(job: EditRequest, files: Files): Promise<{ requests: EditRequest[]; failures: Warning[] }> {
    const { limits } = this.config;
    const rows = rowsOf(job, new Sources(files), limits);
    if (!rows) return { requests: [job], failures: [] };
    const [requests, errors] = [[] as EditRequest[], new Map<number, AppError>()];
    const variantAt = variantsOf(job.request as RenderRequest, rows, limits);
    for (const index of rows.keys()) {
      await letOthersRun();
      try {
        const request = variantAt(index);
        this.needs.readings(request, new Sources(files), '');
        if (requests.length === 0) dryRun(request, files, limits);
        requests.push(request);
      } catch (error) {
        if (!(error instanceof AppError) || error.code === 'NOT_CONFIGURED') throw error;
        errors.set(index, error);
      }
    }
    if (requests.length === 0) throw errors.get(0)!;
    const failures = [...errors].map(([index, { message }]): Warning => ({
      code: 'ROW_FAILED',
      message: `Row ${index + 1} will fail: ${message}`,
    }));
    return { requests, failures };
  }

  /** What is not cached yet would cost this. Null, if that depends on a file that has not been probed. */
  private async quote(requests: EditRequest[], sources: Sources, accountId: string): Promise<number | null> {
    const needs = [];
    for (const job of requests) {
      await letOthersRun();
      const { tool, request } = job;
      const awaited = wantsTranscript(job)
        ? this.voices.requireTranscriber().listing
        : tool === 'speak' && this.voices.get(request.voice, 'voice');
      const isKnown = knowsAll(tool === 'speak' ? { source: request.source } : request, sources);
      if (awaited && costOf(awaited, 1) > 0 && !isKnown) return null;
      const own = this.needs.readings(job, sources, accountId).flatMap((reading) => reading.needs);
      needs.push(own, isKnown ? this.needs.transcripts(job, sources, accountId) : []);
    }
    return totalOf(await this.needs.unmet(needs.flat().filter(({ usd }) => usd > 0)));
  }

  private async known(submission: Submission, { job, assets }: Resolved): Promise<Files> {
    const rows = await this.db.asset.findMany({
      where: { id: { in: assets.map(({ id }) => id) } },
      select: { id: true, name: true, sha256: true, media: true },
    });
    const files = new Map<string, SourceFile>();
    for (const { id, name, sha256, media } of rows)
      if (media && sha256) files.set(id, { name, sha256, media: media as Media });
    const [id, written] = [job, submission.job].map(({ tool, request }) =>
      tool === 'speak' ? request.source : undefined,
    );
    const script = id && written && !files.has(id) && (await this.texts.read(written, submission));
    return script ? files.set(id, script) : files;
  }
}
