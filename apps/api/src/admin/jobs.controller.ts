import { Controller, Get, HttpCode, Param, Post, Query, UseGuards } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { JobStore, Retries } from '@renderhall/jobs';
import { AsId, parsedBy } from './input.js';
import { JobDetails } from './job-details.js';
import { JobFilter, JobSearch } from './job-search.js';
import { OperatorGuard } from './operator-access.js';
import type { JobDetail, JobList } from './wire.js';

@Controller('admin/api/jobs')
@UseGuards(OperatorGuard)
export class JobsController {
  constructor(
    private readonly db: Database,
    private readonly search: JobSearch,
    private readonly details: JobDetails,
    private readonly jobs: JobStore,
    private readonly retries: Retries,
  ) {}

  @Get()
  list(@Query(parsedBy(JobFilter)) filter: JobFilter): Promise<JobList> {
    return this.search.find(filter);
  }

  @Get(':id')
  async get(@Param('id', AsId) id: string): Promise<JobDetail> {
    return found(await this.details.of(id));
  }

  /** Apart from the rest, because it never changes and can be megabytes long. */
  @Get(':id/request')
  async request(@Param('id', AsId) id: string) {
    return found(await this.db.job.findUnique({ where: { id }, select: { request: true } })).request;
  }

  @Post(':id/cancel')
  @HttpCode(204)
  async cancel(@Param('id', AsId) id: string): Promise<void> {
    const { accountId } = found(await this.db.job.findUnique({ where: { id }, select: { accountId: true } }));
    await this.jobs.cancel(accountId, id);
  }

  @Post(':id/retry')
  async retry(@Param('id', AsId) id: string): Promise<{ jobId: string }> {
    return { jobId: await this.retries.retry(id) };
  }
}

function found<Job>(job: Job | null): Job {
  if (!job) throw new AppError('NOT_FOUND', 'There is no such job.');
  return job;
}
