import { Injectable } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import type { NewStep } from '@renderhall/jobs';
import { costOf, sourceWarnings, type Plan, type Work } from '@renderhall/timeline';
import { JobSources } from '../job-sources.js';
import { Maker } from '../maker.js';
import { Planner } from '../planner.js';
import type { StepContext } from '../step-context.js';
import { RENDERER_VERSION } from '../work-cache.js';
import { PrepareStep, UNPROBED } from './prepare.js';

/** Less work than this, in CPU seconds, is quicker done in one step than shared out. */
const SMALL_JOB_COST = 3;

export const batchCost = (batch: Work[]): number => batch.reduce((sum, work) => sum + costOf(work), 0);

/** Joining, checking and uploading, which follow the length far more than the content. */
export const finishCost = ({ duration, outputs }: Plan): number =>
  outputs.reduce((sum, { tracks }) => sum + 0.3 + duration * (0.002 + tracks.length * 0.02), 0);

/** Turns a job's request into the steps that are still needed. */
@Injectable()
export class PlanStep {
  constructor(
    private readonly db: Database,
    private readonly prepare: PrepareStep,
    private readonly sources: JobSources,
    private readonly planner: Planner,
    private readonly maker: Maker,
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
      return claim.succeed({ warnings }, async (tx) => void (await tx.jobOutput.createMany({ data: outputs })));
    }
    if (job.tool === 'inspect_media') {
      return claim.advance({ root: { kind: 'inspect', queue: 'encode', spec: {}, work: 2 }, children: [] }, []);
    }

    claim.report(0, 'planning');
    const plan = await this.planner.plan(job, context);
    const { missing } = await this.maker.sift<Work>(plan.batches, context);
    const cost = batchCost(missing.flat());
    const isSmall = missing.length < 2 || cost < SMALL_JOB_COST;
    const children = missing.map((batch): NewStep => {
      return { kind: 'encode', queue: 'encode', spec: { version: RENDERER_VERSION, batch }, work: batchCost(batch) };
    });
    const root: NewStep = { kind: 'finish', queue: 'encode', spec: {}, work: finishCost(plan) + (isSmall ? cost : 0) };
    // Longest first, so that no core is left waiting on a long step at the end.
    await claim.advance({ root, children: isSmall ? [] : children.sort((a, b) => b.work - a.work) }, plan.warnings);
  }

  private async prepareSources(context: StepContext): Promise<void> {
    const where = { inputOf: { some: { jobId: context.claim.job.id } }, ...UNPROBED };
    const failures = [];
    for (const { id } of await this.db.asset.findMany({ where, select: { id: true }, orderBy: { name: 'asc' } })) {
      context.claim.report(0, 'probing');
      failures.push(await this.prepare.prepare(id, context));
    }
    const found = failures.filter((failure) => failure !== undefined);
    if (found[0])
      throw new AppError(
        found[0].code,
        found
          .slice(0, 10)
          .map(({ message }) => message)
          .join('\n'),
      );
  }
}
