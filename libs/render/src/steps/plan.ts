import { Injectable } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { sourcesOf, sourceWarnings, type JobRequest } from '@renderhall/timeline';
import { JobSources } from '../job-sources.js';
import { Scheduler } from '../scheduler.js';
import { Narrator } from '../speech/narrator.js';
import type { StepContext } from '../step-context.js';
import { Batcher } from '../variants/batcher.js';
import { hasVariants } from '../variants/rows.js';
import { PrepareStep, UNPROBED } from './prepare.js';

/** It stands for about a minute's wait, as the time left is worked out. */
const GENERATION_WORK = 120;

/** Sees that a job's sources are probed, and starts what its tool needs next. */
@Injectable()
export class PlanStep {
  constructor(
    private readonly db: Database,
    private readonly prepare: PrepareStep,
    private readonly sources: JobSources,
    private readonly scheduler: Scheduler,
    private readonly narrator: Narrator,
    private readonly batcher: Batcher,
  ) {}

  async run(context: StepContext): Promise<void> {
    const { claim } = context;
    const job = await this.sources.requestOf(context);
    await this.prepareSources(job, context);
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
    if (job.tool === 'generate') {
      return claim.advance({
        root: { kind: 'generate', queue: 'provider', spec: {}, work: GENERATION_WORK },
        children: [],
      });
    }
    if (hasVariants(job)) return this.batcher.schedule(context);

    const { unmet, laterWork } = await this.narrator.unmet(job, await this.sources.of(claim.job.id), context);
    if (unmet.length > 0) return this.narrator.schedule(unmet, laterWork, context);
    await this.scheduler.schedule(job, { copying: true }, context);
  }

  /** A file that cannot be read fails the job, unless only rows of its variants name it. */
  private async prepareSources(job: JobRequest, context: StepContext): Promise<void> {
    const where = { inputOf: { some: { jobId: context.claim.job.id } }, ...UNPROBED };
    const failures = [];
    for (const { id } of await this.db.asset.findMany({ where, select: { id: true }, orderBy: { name: 'asc' } })) {
      context.claim.report(0, 'probing');
      const failure = await this.prepare.prepare(id, context);
      if (!hasVariants(job) || sourcesOf(job.request).includes(id)) failures.push(failure);
    }
    const found = failures.filter((failure) => failure !== undefined);
    const messages = found.slice(0, 10).map(({ message }) => message);
    if (found[0]) throw new AppError(found[0].code, messages.join('\n'));
  }
}
