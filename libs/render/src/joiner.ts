import { Injectable } from '@nestjs/common';
import { AppError } from '@renderhall/errors';
import { assemble, checkOutput, packLadder, subfolder } from '@renderhall/ffmpeg';
import { FORMATS, perSecond, roundTo, summarize } from '@renderhall/timeline';
import type { Facts, Plan, PlannedOutput, Warning } from '@renderhall/timeline';
import { Scratch } from './files/scratch.js';
import { Gatherer, type Gathered } from './gatherer.js';
import type { FinishedFile } from './publisher.js';
import type { StepContext } from './step-context.js';
import type { Tally } from './tally.js';
import { WorkCache } from './work-cache.js';

export type Joined = { files: FinishedFile[]; warnings: Warning[]; tally: Tally };

type Listeners = {
  /** Gets the CPU seconds spent on pieces that were missing. */
  onWork?: (seconds: number) => void;
  onOutput?: (share: number, stage: string) => void;
};
type PieceOf = Gathered['pieceOf'];

const worksOf = ({ tracks, soundtrack, cover }: PlannedOutput) => [
  ...tracks.flatMap((track) => track.segments),
  ...[soundtrack, cover].filter((work) => work !== undefined),
];

/** Whether a plan that failed might succeed with every frame encoded. */
export function isCopyingInDoubt({ outputs }: Plan, error: unknown): boolean {
  const isDoubt =
    error instanceof AppError && ['CHECK_FAILED', 'RENDER_FAILED', 'MEDIA_UNREADABLE'].includes(error.code);
  return isDoubt && outputs.flatMap(worksOf).some((work) => work.kind === 'copy');
}

/** Gathers a plan's pieces, joins them into its outputs, and checks each against the plan. */
@Injectable()
export class Joiner {
  constructor(
    private readonly gatherer: Gatherer,
    private readonly cache: WorkCache,
    private readonly scratch: Scratch,
  ) {}

  async join(plan: Plan, context: StepContext, { onWork = () => {}, onOutput }: Listeners = {}): Promise<Joined> {
    const { pieceOf, saved } = await this.gatherer.gather(plan, context, onWork);
    const files = [];
    for (const [index, output] of plan.outputs.entries()) {
      const onStage = (stage: string) => onOutput?.(index / plan.outputs.length, stage);
      files.push(await this.joinOutput(output, plan, pieceOf, context, onStage));
    }
    await saved;
    const warnings = summarize([...plan.warnings, ...plan.outputs.flatMap((output) => warningsOf(output, pieceOf))]);
    const tally = this.tally(plan, pieceOf, context);
    return { files, warnings, tally };
  }

  /** Also notes, for the operator, what this step encoded and copied itself, and what it took from earlier jobs. */
  private tally({ outputs }: Plan, pieceOf: PieceOf, { claim }: StepContext): Tally {
    const tally: Tally = { frames: 0, copied: 0, encoded: {} };
    let [framesEncoded, framesCached] = [0, 0];
    for (const segment of outputs.flatMap(({ tracks }) => tracks.flatMap((track) => track.segments))) {
      const { madeBy, isMadeHere } = pieceOf(segment);
      tally.frames += segment.frames;
      if (segment.kind === 'copy') tally.copied += segment.frames;
      else if (madeBy !== claim.job.id) framesCached += segment.frames;
      else {
        const hash = this.cache.hash(segment, claim.job);
        if (isMadeHere && !tally.encoded[hash]) framesEncoded += segment.frames;
        tally.encoded[hash] = segment.frames;
      }
    }
    claim.note({ framesEncoded, framesCopied: tally.copied, framesCached });
    return tally;
  }

  private async joinOutput(
    output: PlannedOutput,
    plan: Plan,
    pieceOf: PieceOf,
    context: StepContext,
    onStage: (stage: string) => void,
  ): Promise<FinishedFile> {
    onStage('joining');
    const { name, format, download, tracks, soundtrack, cover } = output;
    using _ = await this.scratch.reserve(worksOf(output).reduce((sum, work) => sum + pieceOf(work).size, 0));
    const workspace = await subfolder(context.workspace);
    const pieces = {
      tracks: tracks.map((track) => track.segments.map((segment) => pieceOf(segment).path)),
      soundtrack: soundtrack && pieceOf(soundtrack).path,
      cover: cover && pieceOf(cover).path,
    };
    const path = await assemble(output, pieces, plan, workspace);
    onStage('checking');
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
