import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Database, newId, type Job, type Prisma, type Transaction } from '@renderhall/database';
import { JobEvents } from './job-events.js';
import { hasEnded, UNFINISHED } from './progress.js';
import { insertStage } from './stage.js';

export type NewJob = Pick<
  Prisma.JobUncheckedCreateInput,
  | 'id'
  | 'accountId'
  | 'tool'
  | 'label'
  | 'request'
  | 'requestHash'
  | 'idempotencyKey'
  | 'declaredDownload'
  | 'webhookUrl'
  | 'retryOf'
  | 'maxCostUsd'
> & {
  /** Every asset that the job reads. */
  inputs: string[];
  /** Those of them that nobody has probed yet. */
  unprobed: string[];
  /** Those of the unprobed whose bytes a worker has yet to fetch or hash. */
  imported?: string[];
};

const WITH_OUTPUTS = { outputs: { include: { asset: true }, orderBy: { position: 'asc' } } } as const;
export type JobWithOutputs = Prisma.JobGetPayload<{ include: typeof WITH_OUTPUTS }>;

const POLL_MS = 1000;

/** A job's record, from admission to its end. Each change of state is one guarded write. */
@Injectable()
export class JobStore {
  private readonly log = new Logger(JobStore.name);

  constructor(
    private readonly db: Database,
    private readonly events: JobEvents,
  ) {}

  /** Once the transaction has committed, pass the job to `Dispatcher.dispatch`, with no need to wait for it. */
  async create(tx: Transaction, { inputs, unprobed, imported = [], ...fields }: NewJob): Promise<void> {
    const job = { ...fields, rootStepId: newId('stp') };
    await tx.job.create({ data: job, select: { id: true } });
    await tx.jobInput.createMany({ data: [...new Set(inputs)].map((assetId) => ({ jobId: job.id, assetId })) });
    // The plan step probes whatever is still unprobed, so a single file needs no step of its own.
    const prepare = unprobed.length > 1 ? unprobed : imported;
    await insertStage(tx, job, {
      root: { kind: 'plan', queue: 'quick', spec: {}, work: 0 },
      children: prepare.map((assetId) => ({
        kind: 'prepare',
        queue: imported.includes(assetId) ? 'import' : 'quick',
        spec: { assetId },
        work: 0,
      })),
    });
    this.log.log({ jobId: job.id, accountId: job.accountId, tool: job.tool }, 'job admitted');
  }

  async get(accountId: string, id: string): Promise<JobWithOutputs | null> {
    const job = await this.db.job.findFirst({ where: { id, accountId } });
    if (job?.state !== 'succeeded') return job && { ...job, outputs: [] };
    return { ...job, outputs: await this.db.jobOutput.findMany({ where: { jobId: id }, ...WITH_OUTPUTS.outputs }) };
  }

  /** The job as soon as it ends, or as it stands when the time is up or the signal fires. `onWait` sees it meanwhile. */
  async wait(
    accountId: string,
    id: string,
    waitMs: number,
    signal?: AbortSignal,
    onWait?: (job: Job) => void,
  ): Promise<JobWithOutputs | null> {
    const deadline = Date.now() + waitMs;
    for (;;) {
      const ended = new AbortController();
      using _ = this.events.onEnd(id, () => ended.abort());
      const job = await this.get(accountId, id);
      const leftMs = deadline - Date.now();
      if (!job || hasEnded(job) || leftMs <= 0 || signal?.aborted) return job;
      onWait?.(job);
      const wake = AbortSignal.any(signal ? [ended.signal, signal] : [ended.signal]);
      await sleep(Math.min(leftMs, POLL_MS), undefined, { signal: wake }).catch(() => {});
    }
  }

  /** A job that has already ended is left as it is. */
  async cancel(accountId: string, id: string): Promise<JobWithOutputs | null> {
    await this.end({ id, accountId }, { state: 'cancelled', stage: 'cancelled' });
    return this.get(accountId, id);
  }

  /**
   * Ends an unfinished job and drops its remaining steps. `alongside` runs in the same transaction, and only if
   * this call is the one that ends it.
   */
  async end(
    where: { id: string; accountId?: string },
    outcome: Prisma.JobUpdateManyMutationInput,
    alongside?: (tx: Transaction) => Promise<void>,
  ): Promise<boolean> {
    const ended = await this.db.$transaction(async (tx) => {
      const [job] = await tx.job.updateManyAndReturn({
        where: { ...where, state: { in: UNFINISHED } },
        data: { ...outcome, finishedAt: new Date(), checkedAt: null },
        select: { accountId: true, state: true, webhookUrl: true },
      });
      if (!job) return undefined;
      if (job.webhookUrl) await tx.webhook.create({ data: { jobId: where.id } });
      await alongside?.(tx);
      await tx.step.updateMany({
        where: { jobId: where.id, state: { in: ['waiting', 'running'] } },
        data: { state: 'dropped' },
      });
      return job;
    });
    if (!ended) return false;
    this.events.announceEnd(where.id);
    this.log.log({ jobId: where.id, accountId: ended.accountId, state: ended.state }, 'job ended');
    return true;
  }
}
