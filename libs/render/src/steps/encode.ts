import { Injectable } from '@nestjs/common';
import type { Work } from '@renderhall/timeline';
import { Maker } from '../maker.js';
import type { StepContext } from '../step-context.js';
import { RENDERER_VERSION, WorkCache } from '../work-cache.js';

type Spec = { version: number; batch: Work[] };

/** Makes one batch of segments or soundtracks, and leaves them in the cache. */
@Injectable()
export class EncodeStep {
  constructor(
    private readonly maker: Maker,
    private readonly cache: WorkCache,
  ) {}

  async run(context: StepContext): Promise<void> {
    const { claim } = context;
    const { version, batch } = claim.step.spec as Spec;
    // Work that another release planned is left out. The last step plans again, and makes whatever is missing.
    const { missing } = await this.maker.sift(version === RENDERER_VERSION ? [batch] : [], context);
    for (const works of missing) {
      claim.report(0, 'rendering');
      const made = await this.maker.make(works, context, (share) => claim.report(share * 0.97));
      await Promise.all(works.map((work, index) => this.cache.save(work, made[index] ?? {}, context)));
    }
    const framesIn = (works: Work[]) =>
      works.reduce((sum, work) => sum + (work.kind === 'segment' ? work.frames : 0), 0);
    const framesEncoded = framesIn(missing.flat());
    claim.note({ framesEncoded, framesCached: framesIn(batch) - framesEncoded });
    await claim.complete();
  }
}
