import { Injectable } from '@nestjs/common';
import { diskFull } from '@renderhall/ffmpeg';
import type { StepHandler } from '@renderhall/jobs';
import { LocalCopies } from './files/local-copies.js';
import { Scratch } from './files/scratch.js';
import type { StepContext } from './step-context.js';
import { EncodeStep } from './steps/encode.js';
import { FinishStep } from './steps/finish.js';
import { GenerateStep } from './steps/generate.js';
import { InspectStep } from './steps/inspect.js';
import { PlanStep } from './steps/plan.js';
import { PrepareStep } from './steps/prepare.js';
import { SpeechStep } from './steps/speech.js';
import { VariantSteps } from './steps/variants.js';

/** Carries out a step of any kind, in a folder of its own. */
@Injectable()
export class Renderer {
  private readonly steps: Record<string, { run: (context: StepContext) => Promise<void> }>;

  constructor(
    private readonly scratch: Scratch,
    private readonly copies: LocalCopies,
    private readonly prepare: PrepareStep,
    plan: PlanStep,
    encode: EncodeStep,
    finish: FinishStep,
    inspect: InspectStep,
    speech: SpeechStep,
    generate: GenerateStep,
    variants: VariantSteps,
  ) {
    this.steps = { prepare, plan, encode, finish, inspect, speech, generate };
    for (const kind of ['share', 'rows', 'row', 'manifest'] as const)
      this.steps[kind] = { run: (context) => variants[kind](context) };
  }

  readonly handle: StepHandler = async (claim, signal) => {
    const step = this.steps[claim.step.kind];
    if (!step) throw new Error(`This worker knows no step of kind ${claim.step.kind}.`);
    await this.within(signal, (context) => step.run({ ...context, claim }));
  };

  /** Probes an asset that no job is waiting for. */
  probe(assetId: string, signal: AbortSignal): Promise<void> {
    return this.within(signal, (context) => this.prepare.prepareAlone(assetId, context));
  }

  private async within(
    signal: AbortSignal,
    run: (context: Omit<StepContext, 'claim'>) => Promise<unknown>,
  ): Promise<void> {
    const stop = new AbortController();
    await using held = new AsyncDisposableStack();
    try {
      const workspace = held.use(await this.scratch.open(AbortSignal.any([signal, stop.signal])));
      // When one of several programs fails, the others are stopped before their folder goes.
      held.defer(() => stop.abort());
      await run({ workspace, held, abort: (error) => stop.abort(error) });
    } catch (error) {
      const cause: unknown = stop.signal.aborted ? stop.signal.reason : error;
      const { code } = cause as NodeJS.ErrnoException;
      if (code !== 'ENOSPC' && code !== 'DISK_FULL') throw cause;
      // The next attempt may fit in the room that they take.
      this.copies.clear();
      throw diskFull();
    }
  }
}
