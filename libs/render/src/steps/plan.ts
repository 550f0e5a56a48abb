import { Injectable } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { sourceWarnings } from '@renderhall/timeline';
import { JobSources } from '../job-sources.js';
import { Planner } from '../planner.js';
import { Scheduler } from '../scheduler.js';
import type { StepContext } from '../step-context.js';
import { PrepareStep, UNPROBED } from './prepare.js';

/** Sees that a job's sources are probed, and starts what its tool needs next. */
@Injectable()
export class PlanStep {
  constructor(
    private readonly db: Database,
    private readonly prepare: PrepareStep,
    private readonly sources: JobSources,
    private readonly planner: Planner,
    private readonly scheduler: Scheduler,
  ) {}

  async run(context: StepContext): Promise<void> {
    const { claim } = context;
    await this.prepareSources(context);
    const job = await this.planner.requestOf(context);
    if (job.tool === 'add_media') {
      const outputs = job.request.sources.map((assetId, position) => ({
        jobId: claim.job.id,
        position,
        assetId,
        download: false,
      }));
      const warnings = sourceWarnings((await this.sources.of(claim.job.id)).values());
      return claim.succeed({ warnings }, async (tx) => {
        await tx.jobOutput.createMany({ data: outputs });
      });
    }
    if (job.tool === 'inspect_media') {
      return claim.advance({ root: { kind: 'inspect', queue: 'encode', spec: {}, work: 2 }, children: [] }, []);
    }

    await this.scheduler.schedule(job, { copying: true }, context);
  }

  private async prepareSources(context: StepContext): Promise<void> {
    const where = { inputOf: { some: { jobId: context.claim.job.id } }, ...UNPROBED };
    const failures = [];
    for (const { id } of await this.db.asset.findMany({ where, select: { id: true }, orderBy: { name: 'asc' } })) {
      context.claim.report(0, 'probing');
      failures.push(await this.prepare.prepare(id, context));
    }
    const found = failures.filter((failure) => failure !== undefined);
    const messages = found.slice(0, 10).map(({ message }) => message);
    if (found[0]) throw new AppError(found[0].code, messages.join('\n'));
  }
}
