import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database } from '@renderhall/database';
import {
  JobRequest,
  plan,
  silenceSearches,
  Sources,
  type EditRequest,
  type Plan,
  type PlanOptions,
} from '@renderhall/timeline';
import pLimit from 'p-limit';
import { JobSources } from './job-sources.js';
import { Maker } from './maker.js';
import type { StepContext } from './step-context.js';
import { WorkCache, type Findings } from './work-cache.js';

/** Gives the pure planner what it needs. A plan is not stored: it is cheap to make, and always comes out the same. */
@Injectable()
export class Planner {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly sources: JobSources,
    private readonly cache: WorkCache,
    private readonly maker: Maker,
  ) {}

  async requestOf({ claim }: StepContext): Promise<JobRequest> {
    return JobRequest.parse(
      await this.db.job.findUnique({ where: { id: claim.job.id }, select: { tool: true, request: true } }),
    );
  }

  async plan(request: EditRequest, options: PlanOptions, context: StepContext): Promise<Plan> {
    const { job } = context.claim;
    const { limits } = this.config;
    const files = await this.sources.of(job.id);
    const searches = silenceSearches(request, new Sources(files), limits);
    if (searches.length === 0) return plan(request, new Sources(files), limits, options);

    const { cached, missing } = await this.maker.sift(
      searches.map((search) => [search]),
      context,
    );
    const found = new Map(cached.values().map((entry) => [entry.hash, entry.result as Findings]));
    await pLimit(context.workspace.threads).map(missing.flat(), async (search) => {
      context.claim.report(0, 'finding silences');
      const [made = {}] = await this.maker.make([search], context);
      await this.cache.save(search, made, context);
      found.set(this.cache.hash(search, job), made);
    });
    return plan(
      request,
      new Sources(files, (search) => found.get(this.cache.hash(search, job))?.silences),
      limits,
      options,
    );
  }
}
