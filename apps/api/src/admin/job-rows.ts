import { Injectable } from '@nestjs/common';
import { Database, type Prisma } from '@renderhall/database';
import { jobView } from '../jobs/job-view.js';
import type { JobRow } from './wire.js';

/** What to read of a job to make a row of it. */
export const AS_ROW = {
  omit: { request: true, report: true },
  include: { account: { select: { id: true, name: true } } },
} as const;

@Injectable()
export class JobRows {
  constructor(private readonly db: Database) {}

  async of(jobs: Prisma.JobGetPayload<typeof AS_ROW>[]): Promise<JobRow[]> {
    const titles = await this.titlesOf(jobs.map(({ id }) => id));
    return jobs.map((job) => {
      const { outputs: _, ...view } = jobView(job, []);
      return { ...view, title: titles.get(job.id) ?? job.tool, account: job.account };
    });
  }

  /** A source names a job before an output does, so that its title stays the same when it ends. */
  async titlesOf(ids: string[]): Promise<Map<string, string>> {
    const rows = await this.db.$queryRaw<{ id: string; title: string }[]>`
      SELECT id, coalesce(label,
        (SELECT nullif(name, '') FROM "JobInput" JOIN "Asset" asset ON asset.id = "assetId" WHERE "JobInput"."jobId" = job.id
          ORDER BY size DESC, name LIMIT 1),
        (SELECT name FROM "JobOutput" JOIN "Asset" asset ON asset.id = "assetId" WHERE "JobOutput"."jobId" = job.id
          ORDER BY position LIMIT 1),
        tool) AS title
      FROM "Job" job WHERE id = ANY(${ids})`;
    return new Map(rows.map(({ id, title }) => [id, title]));
  }
}
