import { Injectable } from '@nestjs/common';
import type { NewStep } from '@renderhall/jobs';
import { costOf, type EditRequest, type Plan, type PlanOptions, type Work } from '@renderhall/timeline';
import { Maker } from './maker.js';
import { Planner } from './planner.js';
import type { StepContext } from './step-context.js';
import { RENDERER_VERSION } from './work-cache.js';

/** Less work than this, in CPU seconds, is quicker done in one step than shared out. */
const SMALL_JOB_COST = 3;
/** One batch alone gains nothing from a step of its own, unless it is too much to lose with a failed upload. */
const LONE_BATCH_COST = 120;

export const batchCost = (batch: Work[]): number => batch.reduce((sum, work) => sum + costOf(work), 0);

/** Copying, joining, checking and uploading, which follow the length and the picture's size, not the content. */
export function finishCost({ duration, outputs }: Plan): number {
  const tracks = outputs.flatMap((output) => output.tracks);
  const megapixels = tracks.reduce((sum, { width, height }) => sum + (width * height) / 1e6, 0);
  return outputs.length * (0.3 + duration * 0.002) + duration * megapixels * 0.01;
}

/** Longest first, so that no core is left waiting on a long step at the end. */
export function encodeSteps(batches: Work[][], kind = 'encode'): NewStep[] {
  return batches
    .map((batch): NewStep => ({
      kind,
      queue: 'encode',
      spec: { version: RENDERER_VERSION, batch },
      work: batchCost(batch),
    }))
    .sort((a, b) => b.work - a.work);
}

/** Turns a job's request into the steps that are still needed. */
@Injectable()
export class Scheduler {
  constructor(
    private readonly planner: Planner,
    private readonly maker: Maker,
  ) {}

  async schedule(job: EditRequest, options: PlanOptions, context: StepContext): Promise<void> {
    context.claim.report(0, 'planning');
    const plan = await this.planner.plan(job, options, context);
    const { missing } = await this.maker.sift<Work>(plan.batches, context);
    const cost = batchCost(missing.flat());
    const isSmall = cost < (missing.length > 1 ? SMALL_JOB_COST : LONE_BATCH_COST);
    const root: NewStep = {
      kind: 'finish',
      queue: 'encode',
      spec: options,
      work: finishCost(plan) + (isSmall ? cost : 0),
    };
    await context.claim.advance({ root, children: isSmall ? [] : encodeSteps(missing) }, plan.warnings);
  }
}
