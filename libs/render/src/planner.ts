import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import {
  plan,
  silenceSearches,
  Sources,
  summarize,
  type EditRequest,
  type Plan,
  type PlanOptions,
  type SilenceSearch,
} from '@renderhall/timeline';
import pLimit from 'p-limit';
import { JobSources } from './job-sources.js';
import { Maker } from './maker.js';
import { Narrator } from './speech/narrator.js';
import type { StepContext } from './step-context.js';
import { WorkCache, type Findings } from './work-cache.js';

/** Gives the pure planner what it needs. A plan is not stored: it is cheap to make, and always comes out the same. */
@Injectable()
export class Planner {
  constructor(
    private readonly config: Config,
    private readonly sources: JobSources,
    private readonly cache: WorkCache,
    private readonly maker: Maker,
    private readonly narrator: Narrator,
  ) {}

  async plan(request: EditRequest, options: PlanOptions, context: StepContext): Promise<Plan> {
    const { job } = context.claim;
    const { limits } = this.config;
    const { files, words, warnings } = await this.narrator.listen(request, await this.sources.of(job.id), context);
    const found = await this.search(silenceSearches(request, new Sources(files), limits), context);
    const sources = new Sources(files, (search) => found.get(this.cache.hash(search, job))?.silences, words);
    const planned = plan(request, sources, limits, options);
    return { ...planned, warnings: summarize([...planned.warnings, ...warnings]) };
  }

  /** What each search finds, by its hash. */
  private async search(searches: SilenceSearch[], context: StepContext): Promise<Map<string, Findings>> {
    const { cached, missing } = await this.maker.sift(
      searches.map((search) => [search]),
      context,
    );
    const found = new Map(cached.values().map((entry) => [entry.hash, entry.result as Findings]));
    await pLimit(context.workspace.threads).map(missing.flat(), async (search) => {
      context.claim.report(0, 'finding silences');
      const [made = {}] = await this.maker.make([search], context);
      await this.cache.save(search, made, context);
      found.set(this.cache.hash(search, context.claim.job), made);
    });
    return found;
  }
}
