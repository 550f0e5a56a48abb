import { Injectable } from '@nestjs/common';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { declaresTasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import { Intake, type RemoteFile, type Submission } from '@renderhall/intake';
import { JobStore } from '@renderhall/jobs';
import { declaresDownload } from '@renderhall/mcp-files';
import { DryRun, type JobRequest } from '@renderhall/timeline';
import { z } from 'zod';
import { Files } from '../mcp/files.js';
import { JobTasks } from '../mcp/tasks.js';
import { structured, type Call } from '../mcp/tool.js';
import { ShortText, WaitSeconds } from '../tools/arguments.js';
import { JobResults } from './job-results.js';
import { JobView } from './job-view.js';
import { progressNotes } from './progress-notes.js';

const DEFAULT_WAIT_SECONDS = 20;

export const StartedJob = z.object({ ...DryRun.shape, ...JobView.shape });

export type StartArguments = z.output<z.ZodObject<JobStarter['arguments']>> & { maxCostUsd?: number };

/** What every tool that starts a job has in common: files in, then a task or a wait, then downloads out. */
@Injectable()
export class JobStarter {
  readonly arguments;

  constructor(
    private readonly files: Files,
    private readonly intake: Intake,
    private readonly jobs: JobStore,
    private readonly tasks: JobTasks,
    private readonly results: JobResults,
  ) {
    this.arguments = {
      files: files.argument,
      label: ShortText.optional().describe('A note to find the job by.'),
      dryRun: z.boolean().optional().describe('Only check and estimate. Nothing is uploaded or made.'),
      idempotencyKey: ShortText.optional().describe('The same key and request return the first job.'),
      webhookUrl: z
        .string()
        .max(2000)
        .optional()
        .describe('An https URL that is sent a signed POST when the job ends.'),
      waitSeconds: WaitSeconds.describe('How long to wait for the job. Default 20.'),
    };
  }

  async start(job: JobRequest, args: StartArguments, call: Call, remotes?: RemoteFile[]): Promise<CallToolResult> {
    const { files = [], label, idempotencyKey, webhookUrl, maxCostUsd, waitSeconds = DEFAULT_WAIT_SECONDS } = args;
    const { accountId, ctx } = call;
    const submission: Submission = {
      accountId,
      job,
      files,
      remotes,
      label,
      idempotencyKey,
      webhookUrl,
      maxCostUsd,
      declaredDownload: declaresDownload(ctx),
    };

    // Whatever can be answered or refused without the bytes comes before the request for them.
    this.files.check(files);
    if (args.dryRun) return structured(await this.intake.dryRun(submission));
    const repeated = await this.intake.findRepeat(submission);
    if (repeated) return this.answer(repeated, waitSeconds, call);
    const resolved = await this.intake.vet(submission);

    return this.files.receive(ctx, files, async (received) => {
      const jobId = await this.intake.admit(submission, resolved, received);
      return this.answer(jobId, waitSeconds, call);
    });
  }

  private async answer(jobId: string, waitSeconds: number, { accountId, ctx, signal }: Call): Promise<CallToolResult> {
    const targets = declaresDownload(ctx);
    // A task keeps its first call's declaration, so it cannot serve a repeat that declares otherwise.
    if (declaresTasksExtension(ctx) && (await this.jobs.get(accountId, jobId))?.declaredDownload === targets) {
      return this.tasks.extension.create(ctx, { context: { jobId } });
    }
    const job = await this.jobs.wait(accountId, jobId, waitSeconds * 1000, signal, progressNotes(ctx).ofJob);
    return this.results.of(job, { targets });
  }
}
