import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { findCuts, listen, subfolder, tile, type OpenSource } from '@renderhall/ffmpeg';
import { planInspection, roundTo, Sources, sourceWarnings, type Inspection } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { JobSources } from '../job-sources.js';
import { Maker } from '../maker.js';
import { Publisher, type FinishedFile } from '../publisher.js';
import type { StepContext } from '../step-context.js';
import { factsOf } from './prepare.js';

/** A report goes into a model's context, so its lists are cut here. The counts are of all that was found. */
const MOST_LISTED = 200;
/** Frames drawn by one process, each with a decoder of its own. */
const FRAMES_AT_ONCE = 4;

/** Measures a source and draws some of its frames, so that a model can judge it. */
@Injectable()
export class InspectStep {
  constructor(
    private readonly config: Config,
    private readonly sources: JobSources,
    private readonly maker: Maker,
    private readonly publisher: Publisher,
  ) {}

  async run(context: StepContext): Promise<void> {
    const job = await this.sources.requestOf(context);
    if (job.tool !== 'inspect_media') throw new Error(`A ${job.tool} job has nothing to inspect.`);
    context.claim.report(0, 'inspecting');
    const files = await this.sources.of(context.claim.job.id);
    const inspection = planInspection(job.request, new Sources(files), this.config.limits);
    const source = (await this.sources.open(inspection, context)).get(inspection.source)!;
    const [images, sound, cuts] = await Promise.all([
      this.draw(inspection, context),
      soundOf(source, inspection, context),
      cutsOf(source, inspection, context),
    ]);
    const shown = inspection.frames.flatMap(({ time }) => (time === undefined ? [] : roundTo(time, 3)));
    const report = {
      assetId: job.request.source,
      name: source.name,
      ...factsOf(source.media),
      ...sound,
      ...cuts,
      shown,
    };
    await this.publisher.publish(images, { report, warnings: sourceWarnings(files.values()) }, context);
  }

  private async draw({ frames, columns }: Inspection, context: StepContext): Promise<FinishedFile[]> {
    const batches = Map.groupBy(
      frames.map(({ segment }) => segment),
      (_, index) => Math.floor(index / FRAMES_AT_ONCE),
    ).values();
    const made = await pLimit(context.workspace.threads).map(batches, (batch) => this.maker.make(batch, context));
    const paths = made.flat().map(({ path = '' }) => path);
    const image = (path: string, name: string): FinishedFile => ({
      path,
      name,
      mimeType: 'image/jpeg',
      facts: { kind: 'still' },
      download: false,
    });
    if (columns) return [image(await tile(paths, columns, await subfolder(context.workspace)), 'contact-sheet.jpg')];
    return paths.map((path, index) => image(path, `frame-${index + 1}.jpg`));
  }
}

async function soundOf(source: OpenSource, { range }: Inspection, context: StepContext) {
  if (!range || !('sound' in source.media) || !source.media.sound) return {};
  const { levels, silences } = await listen(source, range, 'true', await subfolder(context.workspace));
  return {
    loudness: levels.loudness ?? null,
    loudnessRange: levels.range,
    truePeak: Number.isFinite(levels.peak) ? levels.peak : null,
    silenceCount: silences.length,
    silences: silences.slice(0, MOST_LISTED),
  };
}

async function cutsOf(source: OpenSource, { range }: Inspection, { claim, workspace }: StepContext) {
  if (!range || source.media.kind !== 'video') return {};
  const cuts = await findCuts(source, range, source.media.picture.rate, await subfolder(workspace), (share) =>
    claim.report(share),
  );
  return { cutCount: cuts.length, cuts: cuts.slice(0, MOST_LISTED) };
}
