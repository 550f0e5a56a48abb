import { Injectable, Logger } from '@nestjs/common';
import { isEdit, type Plan } from '@renderhall/timeline';
import { z } from 'zod';
import { isCopyingInDoubt, Joiner } from '../joiner.js';
import { JobSources } from '../job-sources.js';
import { Planner } from '../planner.js';
import { Publisher } from '../publisher.js';
import { finishCost, Scheduler } from '../scheduler.js';
import type { StepContext } from '../step-context.js';
import { statsOf } from '../tally.js';

const Spec = z.object({ copying: z.boolean() });

/** Joins and checks a job's outputs, and publishes them together. */
@Injectable()
export class FinishStep {
  private readonly log = new Logger(FinishStep.name);

  constructor(
    private readonly scheduler: Scheduler,
    private readonly sources: JobSources,
    private readonly planner: Planner,
    private readonly joiner: Joiner,
    private readonly publisher: Publisher,
  ) {}

  async run(context: StepContext): Promise<void> {
    const { claim } = context;
    const job = await this.sources.requestOf(context);
    if (!isEdit(job)) throw new Error(`A ${job.tool} job has nothing to finish.`);
    const plan = await this.planner.plan(job, Spec.parse(claim.step.spec), context);
    try {
      await this.finish(plan, context);
    } catch (err) {
      if (!isCopyingInDoubt(plan, err)) throw err;
      const { id: jobId, accountId } = claim.job;
      this.log.warn({ err, jobId, accountId }, 'copying is in doubt, so every frame will be encoded');
      await this.scheduler.schedule(job, { copying: false }, context);
    }
  }

  private async finish(plan: Plan, context: StepContext): Promise<void> {
    const { claim } = context;
    // The share of this step that is work left for it to do, which is none unless the job is small.
    const making = Math.max(0, 1 - finishCost(plan) / claim.step.work);
    const report = (share: number, stage: string) => claim.report(making + (1 - making) * share, stage);

    if (making === 0) report(0, 'joining');
    const { files, warnings, tally } = await this.joiner.join(plan, context, {
      onWork: (seconds) => claim.report(Math.min(making, seconds / claim.step.work)),
      onOutput: (share, stage) => report(0.2 + 0.4 * share, stage),
    });
    report(0.6, 'uploading');
    const stats = statsOf([tally]);
    await this.publisher.publish(files, { warnings, stats }, context, (share) =>
      report(0.6 + 0.4 * share, 'uploading'),
    );
  }
}
