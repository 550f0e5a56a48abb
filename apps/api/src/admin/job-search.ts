import { Injectable } from '@nestjs/common';
import { Database, JobState, type Prisma } from '@renderhall/database';
import { z } from 'zod';
import { Query, ShortText } from '../tools/arguments.js';
import { Cursor, cutPage, pageAfter } from '../tools/paging.js';
import { AS_ROW, JobRows } from './job-rows.js';
import type { JobList } from './wire.js';

export const JobFilter = z.object({
  state: z.enum(JobState).optional(),
  account: ShortText.optional(),
  query: Query,
  cursor: Cursor,
});
export type JobFilter = z.output<typeof JobFilter>;

/** Every account's jobs, newest first. */
@Injectable()
export class JobSearch {
  constructor(
    private readonly db: Database,
    private readonly rows: JobRows,
  ) {}

  /** A search has no counts, which would mean reading on past its first page. */
  async find({ state, account: accountId, query, cursor }: JobFilter): Promise<JobList> {
    const page = pageAfter(cursor);
    const where = { ...page.where, ...(query && matching(query)), state, accountId };
    const [found, counts] = await Promise.all([
      this.db.job.findMany({ ...page, ...AS_ROW, where }),
      query ? undefined : this.count({ accountId }),
    ]);
    const { rows, nextCursor } = cutPage(found);
    return { rows: await this.rows.of(rows), nextCursor, counts };
  }

  async count(where: Prisma.JobWhereInput): Promise<Record<JobState, number>> {
    const groups = await this.db.job.groupBy({ by: ['state'], where, _count: true });
    const none = { queued: 0, running: 0, succeeded: 0, failed: 0, cancelled: 0 };
    return { ...none, ...Object.fromEntries(groups.map(({ state, _count }) => [state, _count])) };
  }
}

function matching(query: string): Prisma.JobWhereInput {
  // `Query` has escaped the underscore.
  if (/^job\\_[0-9a-f]{32}$/.test(query)) return { id: query.replace('\\', '') };
  const text = { contains: query, mode: 'insensitive' } as const;
  const file = { some: { asset: { name: text } } };
  const inError = (field: string) => ({
    error: { path: [field], string_contains: query, mode: 'insensitive' as const },
  });
  return {
    OR: [
      { id: { startsWith: query } },
      { label: text },
      { tool: text },
      inError('code'),
      inError('message'),
      { account: { name: text } },
      { inputs: file },
      { outputs: file },
    ],
  };
}
