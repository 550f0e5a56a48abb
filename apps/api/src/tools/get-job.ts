import { Injectable } from '@nestjs/common';
import { JobStore } from '@renderhall/jobs';
import { declaresDownload } from '@renderhall/mcp-files';
import { z } from 'zod';
import { JobResults } from '../jobs/job-results.js';
import { JobView } from '../jobs/job-view.js';
import { progressNotes } from '../jobs/progress-notes.js';
import { READS, type Call, type Tool } from '../mcp/tool.js';
import { ShortText, WaitSeconds } from './arguments.js';

@Injectable()
export class GetJob implements Tool {
  readonly name = 'get_job';
  readonly title = 'Get a job';
  readonly description = `A job’s progress, or once it has ended, its outputs with fresh downloads or its error. While it is queued or running, call this again with waitSeconds.`;
  readonly annotations = READS;
  readonly input = z.strictObject({
    jobId: ShortText,
    waitSeconds: WaitSeconds.describe('Wait up to this long for it to end. Default 0.'),
    includeRequest: z.boolean().optional().describe('Add its arguments, ready to edit and send again.'),
  });
  readonly output = JobView.extend({ request: z.looseObject({}) });

  constructor(
    private readonly jobs: JobStore,
    private readonly results: JobResults,
  ) {}

  async run({ jobId, waitSeconds = 0, includeRequest }: z.output<typeof this.input>, { accountId, ctx, signal }: Call) {
    const job = await this.jobs.wait(accountId, jobId, waitSeconds * 1000, signal, progressNotes(ctx).ofJob);
    return this.results.of(job, { targets: declaresDownload(ctx), includeRequest });
  }
}
