import { Injectable } from '@nestjs/common';
import type { NewStep } from '@renderhall/jobs';
import type { Need } from '@renderhall/providers';
import { MOST, refuseOverLimit, type EditRequest, type Work } from '@renderhall/timeline';
import { JobSources } from '../job-sources.js';
import { Maker } from '../maker.js';
import { Planner } from '../planner.js';
import { encodeSteps, finishCost } from '../scheduler.js';
import { Narrator } from '../speech/narrator.js';
import type { StepContext } from '../step-context.js';
import { WorkCache } from '../work-cache.js';
import { isRowsFault, Rows } from './rows.js';

/** Plans every row of a job's variants, so that what they share is voiced and encoded once, before any is joined. */
@Injectable()
export class Batcher {
  constructor(
    private readonly rows: Rows,
    private readonly sources: JobSources,
    private readonly narrator: Narrator,
    private readonly planner: Planner,
    private readonly maker: Maker,
    private readonly cache: WorkCache,
  ) {}

  async schedule(context: StepContext): Promise<void> {
    const { claim } = context;
    claim.report(0, 'planning');
    const files = await this.sources.of(claim.job.id);
    const needs = new Map<string, Need>();
    let laterWork = 0;
    await this.eachRow(context, async (request) => {
      const speech = await this.narrator.unmet(request, files, context);
      if (needs.size > MOST.sentences) return;
      for (const need of speech.unmet) needs.set(need.hash, need);
      laterWork += speech.laterWork;
    });
    if (needs.size > MOST.sentences) {
      refuseOverLimit(
        `All together, the variants are over the limit of ${MOST.sentences} sentences. Render them in parts.`,
      );
    }
    if (needs.size > 0) return this.narrator.schedule([...needs.values()], laterWork, context);

    const seen = new Set<string>();
    const isNew = (work: Work) => seen.size < seen.add(this.cache.hash(work, claim.job)).size;
    const children: NewStep[] = [];
    let [rowWork, segments] = [0, 0];
    const isTooMuch = () => segments > MOST.variantSegments || seen.size > MOST.segments;
    const count = await this.eachRow(context, async (request) => {
      if (isTooMuch()) return;
      const plan = await this.planner.plan(request, { copying: true }, context);
      const own = plan.batches.map((batch: Work[]) => batch.filter(isNew)).filter((batch) => batch.length > 0);
      children.push(...encodeSteps((await this.maker.sift(own, context)).missing, 'share'));
      rowWork = finishCost(plan);
      segments += plan.outputs.flatMap(({ tracks }) => tracks).reduce((sum, track) => sum + track.segments.length, 0);
    });
    if (isTooMuch()) {
      const limit = `${MOST.variantSegments} segments, or ${MOST.segments} that differ`;
      refuseOverLimit(`All together, the variants are over the limit of ${limit}. Render them in parts.`);
    }
    const root: NewStep = { kind: 'rows', queue: 'quick', spec: { count, rowWork }, work: 0 };
    await claim.advance({ root, children, laterWork: count * rowWork });
  }

  /** A row that is wrong is passed over here, and is reported by its own step. Gives the number of rows. */
  private async eachRow(context: StepContext, visit: (request: EditRequest) => Promise<void>): Promise<number> {
    const { rows, requestOf } = await this.rows.of(context);
    for (const index of rows.keys()) {
      context.workspace.signal.throwIfAborted();
      try {
        await visit(requestOf(index));
      } catch (error) {
        if (!isRowsFault(error)) throw error;
      }
    }
    return rows.length;
  }
}
