import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database } from '@renderhall/database';
import { AppError, type Failure } from '@renderhall/errors';
import {
  rowsOf,
  Sources,
  sourcesOf,
  variantsOf,
  type EditRequest,
  type JobRequest,
  type RenderRequest,
  type Row,
} from '@renderhall/timeline';
import { LRUCache } from 'lru-cache';
import { JobSources } from '../job-sources.js';
import type { StepContext } from '../step-context.js';

export type Batch = {
  rows: Row[];
  /** Throws if the row is wrong, or if one of its sources could not be read. */
  requestOf: (index: number) => EditRequest;
};

export const hasVariants = ({ request }: JobRequest): boolean =>
  'variants' in request && request.variants !== undefined;

/** Whether an error is the fault of one row's own cells and files. Any other would strike the rest as well. */
export function isRowsFault(error: unknown): error is AppError {
  const codes = [
    'INVALID_ARGUMENT',
    'LIMIT_EXCEEDED',
    'MEDIA_UNREADABLE',
    'FETCH_FAILED',
    'URL_REFUSED',
    'UPLOAD_INCOMPLETE',
    'CHECK_FAILED',
    'RENDER_FAILED',
  ];
  return error instanceof AppError && codes.includes(error.code);
}

/** The rows of a job that has variants, and the request that each stands for. */
@Injectable()
export class Rows {
  /** Each of a thousand steps would otherwise read all thousand rows. */
  private readonly recent = new LRUCache<string, Batch>({ max: 8, ttl: 60_000 });

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly sources: JobSources,
  ) {}

  async of(context: StepContext): Promise<Batch> {
    const { id: jobId } = context.claim.job;
    const known = this.recent.get(jobId);
    if (known) return known;
    const { limits } = this.config;
    const job = (await this.sources.requestOf(context)) as EditRequest;
    const rows = rowsOf(job, new Sources(await this.sources.of(jobId)), limits) ?? [];
    const where = { inputOf: { some: { jobId } }, state: 'failed' } as const;
    const failed = await this.db.asset.findMany({ where, select: { id: true, error: true } });

    const variantAt = variantsOf(job.request as RenderRequest, rows, limits);
    const requestOf = (index: number) => {
      const variant = variantAt(index);
      const used = sourcesOf(variant.request);
      const failure = failed.find(({ id }) => used.includes(id))?.error as Failure | undefined;
      if (failure) throw new AppError(failure.code, failure.message);
      return variant;
    };
    this.recent.set(jobId, { rows, requestOf });
    return { rows, requestOf };
  }
}
