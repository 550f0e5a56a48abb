import { Injectable } from '@nestjs/common';
import { JobStore } from '@renderhall/jobs';
import { declaresDownload } from '@renderhall/mcp-files';
import { z } from 'zod';
import { JobResults } from '../jobs/job-results.js';
import { JobView } from '../jobs/job-view.js';
import { DESTROYS, type Call, type Tool } from '../mcp/tool.js';
import { ShortText } from './arguments.js';

@Injectable()
export class CancelJob implements Tool {
  readonly name = 'cancel_job';
  readonly title = 'Cancel a job';
  readonly description = 'Stop a queued or running job for good. One that has already ended is returned unchanged.';
  readonly annotations = DESTROYS;
  readonly input = z.strictObject({ jobId: ShortText });
  readonly output = JobView;

  constructor(
    private readonly jobs: JobStore,
    private readonly results: JobResults,
  ) {}

  async run({ jobId }: z.output<typeof this.input>, { accountId, ctx }: Call) {
    return this.results.of(await this.jobs.cancel(accountId, jobId), { targets: declaresDownload(ctx) });
  }
}
