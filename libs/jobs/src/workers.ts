import { hostname } from 'node:os';
import { Injectable } from '@nestjs/common';
import { Database, type Step, type Worker } from '@renderhall/database';
import { AppError } from '@renderhall/errors';

/** This process, as steps and the dashboard name it. */
export const WORKER_NAME = `${hostname()}:${process.pid}`;

const SILENT_MS = 10_000;
const FORGOTTEN_MS = 3600_000;

export type LiveWorker = Omit<Worker, 'freeBytes' | 'totalBytes'> & {
  freeBytes: number;
  totalBytes: number;
  steps: Pick<Step, 'id' | 'jobId' | 'kind' | 'queue' | 'progress' | 'startedAt' | 'worker'>[];
};

/** Which workers are alive, what they are doing, and which the operator wants drained. */
@Injectable()
export class Workers {
  private startedAt?: Date;

  constructor(private readonly db: Database) {}

  /** Those heard from in the last ten seconds. */
  async list(): Promise<LiveWorker[]> {
    const [workers, steps] = await Promise.all([
      this.db.worker.findMany({ where: { seenAt: { gt: ago(SILENT_MS) } }, orderBy: { name: 'asc' } }),
      this.db.step.findMany({
        where: { state: 'running' },
        select: { id: true, jobId: true, kind: true, queue: true, progress: true, startedAt: true, worker: true },
        orderBy: { startedAt: 'asc' },
      }),
    ]);
    return workers.map((worker) => ({
      ...worker,
      freeBytes: Number(worker.freeBytes),
      totalBytes: Number(worker.totalBytes),
      steps: steps.filter((step) => step.worker === worker.name),
    }));
  }

  /** The worker acts on it within a second or two. It lasts until it is undone or the worker restarts. */
  async setDraining(name: string, isDraining: boolean): Promise<void> {
    const { count } = await this.db.worker.updateMany({ where: { name }, data: { isDraining } });
    if (count === 0) throw new AppError('NOT_FOUND', `There is no worker ${name}.`);
  }

  /** Says that this process is alive, and learns whether it should drain. */
  async report(facts: Pick<LiveWorker, 'cores' | 'slots' | 'freeBytes' | 'totalBytes'>): Promise<boolean> {
    if (!this.startedAt) {
      // A restarted container has the name of the one before it.
      await this.db.worker.deleteMany({
        where: { OR: [{ name: WORKER_NAME }, { seenAt: { lt: ago(FORGOTTEN_MS) } }] },
      });
      this.startedAt = new Date();
    }
    const row = { ...facts, name: WORKER_NAME, startedAt: this.startedAt, seenAt: new Date() };
    return (await this.db.worker.upsert({ where: { name: WORKER_NAME }, create: row, update: row })).isDraining;
  }

  async leave(): Promise<void> {
    await this.db.worker.deleteMany({ where: { name: WORKER_NAME } });
  }
}

const ago = (ms: number) => new Date(Date.now() - ms);
