import { Injectable } from '@nestjs/common';
import { Database, JobState } from '@renderhall/database';
import { declaresDownload } from '@renderhall/mcp-files';
import { z } from 'zod';
import { JobResults } from '../jobs/job-results.js';
import { JobView } from '../jobs/job-view.js';
import { READS, structured, type Call, type Tool } from '../mcp/tool.js';
import { Query } from './arguments.js';
import { Cursor, cutPage, pageAfter } from './paging.js';

@Injectable()
export class ListJobs implements Tool {
  readonly name = 'list_jobs';
  readonly title = 'List jobs';
  readonly description = 'This account’s jobs, newest first. Use it to find a job from an earlier conversation.';
  readonly annotations = READS;
  readonly input = z.strictObject({
    state: z.enum(JobState).optional(),
    query: Query.describe('Text in the label or in an output’s name.'),
    cursor: Cursor,
  });
  readonly output = z.object({ jobs: z.array(JobView), nextCursor: z.string() });

  constructor(
    private readonly db: Database,
    private readonly results: JobResults,
  ) {}

  async run({ state, query, cursor }: z.output<typeof this.input>, { accountId, ctx }: Call) {
    const page = pageAfter(cursor);
    const text = { contains: query, mode: 'insensitive' } as const;
    const matching = query ? { OR: [{ label: text }, { outputs: { some: { asset: { name: text } } } }] } : {};
    const { rows, nextCursor } = cutPage(
      await this.db.job.findMany({
        ...page,
        where: { ...page.where, ...matching, accountId, state },
        omit: { request: true, report: true },
        include: { outputs: { include: { asset: { omit: { media: true } } }, orderBy: { position: 'asc' } } },
      }),
    );
    // A host fetches every target that it is shown, so a list has none.
    return structured({
      jobs: rows.map((job) => this.results.view(job, { links: !declaresDownload(ctx) })),
      nextCursor,
    });
  }
}
