import { Injectable, Logger } from '@nestjs/common';
import { AppError } from '@renderhall/errors';
import { assemble, checkOutput, packLadder, subfolder } from '@renderhall/ffmpeg';
import {
  FORMATS,
  perSecond,
  roundTo,
  summarize,
  type Facts,
  type Plan,
  type PlannedOutput,
  type Warning,
} from '@renderhall/timeline';
import { z } from 'zod';
import { Scratch } from '../files/scratch.js';
import { Gatherer, type Gathered } from '../gatherer.js';
import { Planner } from '../planner.js';
import { Publisher, type FinishedFile } from '../publisher.js';
import { finishCost, Scheduler } from '../scheduler.js';
import type { StepContext } from '../step-context.js';

const Spec = z.object({ copying: z.boolean() });

type PieceOf = Gathered['pieceOf'];

const worksOf = ({ tracks, soundtrack, cover }: PlannedOutput) => [
  ...tracks.flatMap((track) => track.segments),
  ...[soundtrack, cover].filter((work) => work !== undefined),
];

/** Joins the pieces, checks each output against the plan, and publishes them together. */
@Injectable()
export class FinishStep {
  private readonly log = new Logger(FinishStep.name);

  constructor(
    private readonly scheduler: Scheduler,
    private readonly planner: Planner,
    private readonly gatherer: Gatherer,
    private readonly scratch: Scratch,
    private readonly publisher: Publisher,
  ) {}

  async run(context: StepContext): Promise<void> {
    const { claim } = context;
    const job = await this.planner.requestOf(context);
    if (job.tool !== 'render' && job.tool !== 'transcode') throw new Error(`A ${job.tool} job has nothing to finish.`);
    const plan = await this.planner.plan(job, Spec.parse(claim.step.spec), context);
    try {
      await this.finish(plan, context);
    } catch (err) {
      const hasCopies = plan.outputs.flatMap(worksOf).some((work) => work.kind === 'copy');
      const isDoubt =
        err instanceof AppError && ['CHECK_FAILED', 'RENDER_FAILED', 'MEDIA_UNREADABLE'].includes(err.code);
      if (!hasCopies || !isDoubt) throw err;
      this.log.warn({ err, jobId: claim.job.id }, 'copying is in doubt, so every frame will be encoded');
      await this.scheduler.schedule(job, { copying: false }, context);
    }
  }

  private async finish(plan: Plan, context: StepContext): Promise<void> {
    const { claim } = context;
    // The share of this step that is work left for it to do, which is none unless the job is small.
    const making = Math.max(0, 1 - finishCost(plan) / claim.step.work);
    const report = (share: number, stage: string) => claim.report(making + (1 - making) * share, stage);

    if (making === 0) report(0, 'joining');
    const { pieceOf, saved } = await this.gatherer.gather(plan, context, (seconds) => {
      claim.report(Math.min(making, seconds / claim.step.work));
    });
    const files = [];
    for (const [index, output] of plan.outputs.entries()) {
      report(0.2 + (0.4 * index) / plan.outputs.length, 'joining');
      files.push(await this.join(output, plan, pieceOf, context));
    }
    await saved;
    const warnings = summarize([...plan.warnings, ...plan.outputs.flatMap((output) => warningsOf(output, pieceOf))]);
    report(0.6, 'uploading');
    const success = { warnings, stats: statsOf(plan, pieceOf, claim.job.id) };
    await this.publisher.publish(files, success, context, (share) => report(0.6 + 0.4 * share, 'uploading'));
  }

  private async join(output: PlannedOutput, plan: Plan, pieceOf: PieceOf, context: StepContext): Promise<FinishedFile> {
    const { name, format, download, tracks, soundtrack, cover } = output;
    using _ = await this.scratch.reserve(worksOf(output).reduce((sum, work) => sum + pieceOf(work).size, 0));
    const workspace = await subfolder(context.workspace);
    const pieces = {
      tracks: tracks.map((track) => track.segments.map((segment) => pieceOf(segment).path)),
      soundtrack: soundtrack && pieceOf(soundtrack).path,
      cover: cover && pieceOf(cover).path,
    };
    const path = await assemble(output, pieces, plan, workspace);
    context.claim.report(0, 'checking');
    await checkOutput(path, output, plan, workspace);
    const file = format === 'hls' ? await packLadder(path, workspace) : { path };
    return { ...file, name, download, mimeType: FORMATS[format].mimeType, facts: factsOf(output, plan, pieceOf) };
  }
}

function factsOf({ format, tracks: [track], soundtrack }: PlannedOutput, plan: Plan, pieceOf: PieceOf): Facts {
  const size = track && { width: track.width, height: track.height };
  if (format === 'jpg') return { kind: 'still', ...size };
  if (!track && !soundtrack) return { kind: 'subtitles' };
  return {
    kind: track ? 'video' : 'audio',
    duration: roundTo(plan.duration, 3),
    ...size,
    fps: track && format !== 'gif' ? roundTo(perSecond(plan.rate), 3) : undefined,
    hasSound: soundtrack !== undefined,
    loudness: soundtrack && pieceOf(soundtrack).loudness,
  };
}

function warningsOf(output: PlannedOutput, pieceOf: PieceOf): Warning[] {
  const { name, tracks, soundtrack } = output;
  const warnings = worksOf(output).flatMap((work) => pieceOf(work).warnings ?? []);
  if (tracks[0]?.segments.every((segment) => pieceOf(segment).isBlack)) {
    warnings.push({ code: 'OUTPUT_BLACK', message: `Every frame of ${name} is black.` });
  }
  if (soundtrack && pieceOf(soundtrack).isSilent)
    warnings.push({ code: 'OUTPUT_SILENT', message: `${name} is silent.` });
  return warnings;
}

/** A segment that stands several times in a job is encoded once. */
function statsOf({ outputs }: Plan, pieceOf: PieceOf, jobId: string) {
  const stats = { framesEncoded: 0, framesCopied: 0, framesCached: 0 };
  const counted = new Set<unknown>();
  for (const segment of outputs.flatMap(({ tracks }) => tracks.flatMap((track) => track.segments))) {
    const piece = pieceOf(segment);
    const isNew = piece.madeBy === jobId && !counted.has(piece);
    stats[segment.kind === 'copy' ? 'framesCopied' : isNew ? 'framesEncoded' : 'framesCached'] += segment.frames;
    counted.add(piece);
  }
  return stats;
}
