import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import { AppError } from '@renderhall/errors';
import type { NewStep } from '@renderhall/jobs';
import { summarize, type EditRequest, type Warning } from '@renderhall/timeline';
import { z } from 'zod';
import { isCopyingInDoubt, Joiner } from '../joiner.js';
import { JobSources } from '../job-sources.js';
import { Planner } from '../planner.js';
import { Publisher, type FinishedFile } from '../publisher.js';
import type { StepContext } from '../step-context.js';
import { statsOf } from '../tally.js';
import { manifestOf } from '../variants/manifest.js';
import { RowResults, type RowResult } from '../variants/row-results.js';
import { isRowsFault, Rows } from '../variants/rows.js';
import { EncodeStep } from './encode.js';

const RowsSpec = z.object({ count: z.number(), rowWork: z.number() });
const RowSpec = z.object({ index: z.number() });

/** The steps of a job with variants, in their order. None fails the job for what is wrong with only some rows. */
@Injectable()
export class VariantSteps {
  constructor(
    private readonly encode: EncodeStep,
    private readonly batch: Rows,
    private readonly sources: JobSources,
    private readonly planner: Planner,
    private readonly joiner: Joiner,
    private readonly results: RowResults,
    private readonly publisher: Publisher,
  ) {}

  /** Encodes a piece for all the rows that show it. If that fails, each of them tries for itself, and says why. */
  async share(context: StepContext): Promise<void> {
    await this.encode.run(context).catch(async (error: unknown) => {
      if (!isRowsFault(error) || context.workspace.signal.aborted) throw error;
      await context.claim.complete();
    });
  }

  async rows({ claim }: StepContext): Promise<void> {
    const { count, rowWork: work } = RowsSpec.parse(claim.step.spec);
    const children = Array.from({ length: count }, (_, index): NewStep => ({
      kind: 'row',
      queue: 'encode',
      spec: { index },
      work,
    }));
    await claim.advance({ root: { kind: 'manifest', queue: 'quick', spec: {}, work: 0.1 }, children });
  }

  async row(context: StepContext): Promise<void> {
    const { claim, workspace } = context;
    const { index } = RowSpec.parse(claim.step.spec);
    if (await this.results.has(index, context)) return claim.complete();
    claim.report(0, 'joining variants');
    let result: RowResult;
    try {
      result = await this.make((await this.batch.of(context)).requestOf(index), true, context);
    } catch (error) {
      if (!isRowsFault(error) || workspace.signal.aborted) throw error;
      if (error.retryable && !claim.step.failures.includes(error.code)) throw error;
      result = { outputs: [], warnings: [], error: error.failure };
    }
    await this.results.save(index, result, context);
    await claim.complete();
  }

  async manifest(context: StepContext): Promise<void> {
    const { rows } = await this.batch.of(context);
    const results = await this.results.all(rows.length, context);
    const failures = results.flatMap(({ error }, index): Warning[] =>
      error ? [{ code: 'ROW_FAILED', message: `Row ${index + 1} failed: ${error.message}` }] : [],
    );
    const first = results[0]?.error;
    if (first && failures.length === rows.length)
      throw new AppError(first.code, `Every row failed. Row 1: ${first.message}`);

    const path = join(context.workspace.dir, 'manifest');
    await writeFile(path, manifestOf(rows, results));
    const file: FinishedFile = {
      path,
      name: 'manifest.csv',
      mimeType: 'text/csv',
      facts: { kind: 'text' },
      download: true,
    };
    const manifest = await this.publisher.store([file], await this.sources.requestOf(context), context);
    const success = {
      warnings: summarize([...failures, ...results.flatMap(({ warnings }) => warnings)]),
      stats: {
        ...statsOf(results.flatMap(({ tally }) => tally ?? [])),
        rows: rows.length,
        rowsFailed: failures.length,
      },
    };
    const outputs = [...results, manifest].flatMap((each) => each.outputs);
    await this.publisher.commit(outputs, success, context, (tx) => this.results.release(results, tx, context));
  }

  private async make(request: EditRequest, copying: boolean, context: StepContext): Promise<RowResult> {
    const plan = await this.planner.plan(request, { copying }, context);
    try {
      const { files, warnings, tally } = await this.joiner.join(plan, context);
      const stored = await this.publisher.store(files, request, context);
      return { outputs: stored.outputs, warnings: [...warnings, ...stored.warnings], tally };
    } catch (error) {
      if (!isCopyingInDoubt(plan, error)) throw error;
      return this.make(request, false, context);
    }
  }
}
