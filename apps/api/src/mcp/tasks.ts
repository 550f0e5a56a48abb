import { Injectable } from '@nestjs/common';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type {
  CreateTaskParams,
  DetailedTask,
  Task,
  TaskAccess,
  TaskStore,
} from '@modelcontextprotocol/server/ext/tasks';
import type { Job } from '@renderhall/database';
import { hasEnded, JobStore, progressOf } from '@renderhall/jobs';
import { JobResults } from '../jobs/job-results.js';
import { describeProgress } from '../jobs/job-view.js';
import { accountOf } from './caller.js';

const STATUS = {
  queued: 'working',
  running: 'working',
  succeeded: 'completed',
  failed: 'completed',
  cancelled: 'cancelled',
} as const;

/** Anything else, such as a NUL, is not worth asking Postgres about. */
export const isTaskId = (id: string) => /^\w+$/.test(id);

/** A task is a job as MCP shows it. It has no row of its own, so any replica can answer for it. */
@Injectable()
export class JobTasks implements TaskStore {
  readonly extension = new TasksExtension(this, { principal: accountOf });

  constructor(
    private readonly jobs: JobStore,
    private readonly results: JobResults,
  ) {}

  /** Intake has committed the job by now, so `tasks/get` will find it. */
  async create({ context, principal }: CreateTaskParams): Promise<Task> {
    const job = await this.find(String(context?.['jobId']), { principal });
    if (!job) throw new Error('A task was asked for before its job was admitted.');
    return taskOf(job);
  }

  async get(taskId: string, access?: TaskAccess): Promise<DetailedTask | undefined> {
    const job = await this.find(taskId, access);
    if (!job) return undefined;
    const { status, ...task } = taskOf(job);
    if (status !== 'completed') return { ...task, status };
    // The result is built on each read, so its targets are fresh however late it is collected.
    return { ...task, status, result: await this.results.of(job, { targets: job.declaredDownload }) };
  }

  /** A job never asks for input, and answers to unknown requests are ignored. */
  async update(taskId: string, _answers: unknown, access?: TaskAccess): Promise<boolean> {
    return (await this.find(taskId, access)) !== null;
  }

  async cancel(taskId: string, access?: TaskAccess): Promise<boolean> {
    const job = await this.find(taskId, access);
    return job !== null && (await this.jobs.cancel(job.accountId, job.id)) !== null;
  }

  private async find(taskId: string, { principal }: TaskAccess = {}) {
    return principal && isTaskId(taskId) ? this.jobs.get(principal, taskId) : null;
  }
}

function taskOf(job: Job) {
  return {
    taskId: job.id,
    status: STATUS[job.state],
    statusMessage: describeProgress(job),
    createdAt: job.createdAt.toISOString(),
    lastUpdatedAt: job.updatedAt.toISOString(),
    ttlMs: null,
    ...(!hasEnded(job) && { pollIntervalMs: pollIntervalOf(job) }),
  };
}

/** A tenth of the time left. With no estimate yet, a job that has waited long will probably wait longer. */
function pollIntervalOf(job: Job): number {
  const { etaSeconds } = progressOf(job);
  const expectedMs = etaSeconds === undefined ? Date.now() - job.createdAt.getTime() : etaSeconds * 1000;
  return Math.round(Math.min(10_000, Math.max(250, expectedMs / 10)));
}
