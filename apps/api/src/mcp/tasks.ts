import { Injectable } from '@nestjs/common';
import { TasksExtension } from '@modelcontextprotocol/server/ext/tasks';
import type {
  CreateTaskParams,
  DetailedTask,
  Task,
  TaskAccess,
  TaskStore,
} from '@modelcontextprotocol/server/ext/tasks';
import { Database, type Job as Row } from '@renderhall/database';
import { hasEnded, JobStore, progressOf } from '@renderhall/jobs';
import DataLoader from 'dataloader';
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

const POLLED = {
  id: true,
  accountId: true,
  state: true,
  stage: true,
  createdAt: true,
  updatedAt: true,
  totalWork: true,
  doneWork: true,
  workStartedAt: true,
} as const;
type Job = Pick<Row, keyof typeof POLLED>;

/** Anything else, such as a NUL, is not worth asking Postgres about. */
const isTaskId = (id: string) => /^\w+$/.test(id);

/** A task is a job as MCP shows it. It has no row of its own, so any replica can answer for it. */
@Injectable()
export class JobTasks implements TaskStore {
  readonly extension = new TasksExtension(this, { principal: accountOf });

  /** Polls that arrive together share a query. Nothing is remembered, so no answer is stale. */
  private readonly rows = new DataLoader((ids: readonly string[]) => this.read(ids), {
    cache: false,
    batchScheduleFn: setImmediate,
    maxBatchSize: 1000,
  });

  constructor(
    private readonly db: Database,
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
    const ended = await this.jobs.get(job.accountId, job.id);
    if (!ended) return undefined;
    return { ...task, status, result: await this.results.of(ended, { targets: ended.declaredDownload }) };
  }

  /** A job never asks for input, and answers to unknown requests are ignored. */
  async update(taskId: string, _answers: unknown, access?: TaskAccess): Promise<boolean> {
    return (await this.find(taskId, access)) !== null;
  }

  async cancel(taskId: string, access?: TaskAccess): Promise<boolean> {
    const job = await this.find(taskId, access);
    return job !== null && (await this.jobs.cancel(job.accountId, job.id)) !== null;
  }

  /** The few columns that show a job's progress, if it is the principal's. */
  async find(taskId: string, { principal }: TaskAccess = {}) {
    const job = isTaskId(taskId) ? await this.rows.load(taskId) : undefined;
    return job && job.accountId === principal ? job : null;
  }

  private async read(ids: readonly string[]): Promise<(Job | undefined)[]> {
    const found = await this.db.job.findMany({ where: { id: { in: [...ids] } }, select: POLLED });
    const byId = new Map(found.map((job) => [job.id, job]));
    return ids.map((id) => byId.get(id));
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
