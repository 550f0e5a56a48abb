import { Injectable } from '@nestjs/common';
import type { Need } from '@renderhall/providers';
import { patiently } from '../paid-requests.js';
import { Speaker } from '../speech/speaker.js';
import type { StepContext } from '../step-context.js';

/** Voices some lines, or transcribes a chunk. */
@Injectable()
export class SpeechStep {
  constructor(private readonly speaker: Speaker) {}

  run(context: StepContext): Promise<void> {
    const { claim } = context;
    const needs = claim.step.spec as Need[];
    claim.report(0, needs[0]?.task.kind === 'utterance' ? 'voicing' : 'transcribing');
    return patiently(claim, async () => {
      await this.speaker.meet(needs, context, (share) => claim.report(share));
      await claim.complete();
    });
  }
}
