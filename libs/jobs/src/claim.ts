import { randomUUID } from 'node:crypto';
import { newId, type Database, type Job, type Prisma, type Step, type Transaction } from '@renderhall/database';
import type { Dispatcher } from './dispatcher.js';
import type { JobStore } from './job-store.js';
import { UNFINISHED } from './progress.js';
import { insertStage, type Stage } from './stage.js';

/** The job has ended, or the step was given to another worker. Whatever this one did must come to nothing. */
export class ClaimLost extends Error {}

type Services = { db: Database; jobs: JobStore; dispatcher: Dispatcher };
export type Success = Pick<Prisma.JobUpdateManyMutationInput, 'warnings' | 'stats' | 'report'>;

/**
 * One worker's hold on one step. Every write is guarded by the claim's id. Transactions lock the job's row
 * before the step's, so they cannot deadlock with a cancel.
 */
export class Claim {
  private savedProgress: number;
  private progress = 0;
  private stage: string | undefined;

  private constructor(
    private readonly services: Services,
    readonly step: Step,
    readonly job: Pick<Job, 'id' | 'accountId'>,
    /** Whether the worker that last held the step vanished with it. */
    readonly wasAbandoned: boolean,
  ) {
    this.savedProgress = step.progress;
  }

  /** Gives nothing when the step is already done or its job has ended. */
  static async take(services: Services, stepId: string, worker: string): Promise<Claim | undefined> {
    const before = await services.db.step.findUnique({ where: { id: stepId }, select: { state: true } });
    const [step] = await services.db.step.updateManyAndReturn({
      where: { id: stepId, state: { in: ['waiting', 'running'] } },
      data: { state: 'running', claimId: randomUUID(), worker, attempts: { increment: 1 }, startedAt: new Date() },
    });
    return (
      step && new Claim(services, step, { id: step.jobId, accountId: step.accountId }, before?.state === 'running')
    );
  }

  /** Notes how far the step has come. The next heartbeat saves it. */
  report(progress: number, stage?: string): void {
    this.progress = Math.min(1, Math.max(this.progress, progress));
    this.stage = stage ?? this.stage;
  }

  async heartbeat(): Promise<void> {
    await this.services.db.$transaction((tx) => this.save(tx, {}));
  }

  async complete(): Promise<void> {
    this.report(1);
    await this.services.db.$transaction((tx) => this.save(tx, done()));
  }

  /** Hands the step back to be tried again. */
  async release({ counted }: { counted: boolean }): Promise<void> {
    await this.write(this.services.db, { state: 'waiting', attempts: { decrement: counted ? 0 : 1 } });
  }

  /** Ends this root step and starts the job's next stage. */
  async advance(next: Stage, warnings: Prisma.InputJsonValue): Promise<void> {
    const rootStepId = newId('stp');
    const totalWork = next.children.reduce((sum, step) => sum + step.work, next.root.work);
    await this.services.db.$transaction(async (tx) => {
      await this.save(tx, done());
      const plan = { rootStepId, totalWork, doneWork: 0, warnings, stage: 'waiting for a worker' };
      await tx.job.update({ where: { id: this.job.id }, data: plan, select: { id: true } });
      await tx.step.updateMany({
        where: { parentId: this.step.id, jobId: this.job.id, state: { not: 'done' } },
        data: { state: 'dropped' },
      });
      await insertStage(tx, { ...this.job, rootStepId }, next);
    });
    await this.services.dispatcher.dispatch(this.job.id);
  }

  /** Ends the job well. `publish` writes its outputs, which nobody can see before the job shows as succeeded. */
  async succeed(success: Success, publish: (tx: Transaction) => Promise<void>): Promise<void> {
    const outcome = { ...success, state: 'succeeded', stage: 'done' } as const;
    const ended = await this.services.jobs.end({ id: this.job.id }, outcome, async (tx) => {
      await this.write(tx, done());
      await publish(tx);
    });
    if (!ended) throw new ClaimLost();
  }

  async fail(error: Prisma.InputJsonValue): Promise<void> {
    const outcome = { state: 'failed', stage: 'failed', error } as const;
    await this.services.jobs.end({ id: this.job.id }, outcome, (tx) => this.write(tx, { finishedAt: new Date() }));
  }

  private async save(tx: Transaction, change: Prisma.StepUpdateManyMutationInput): Promise<void> {
    const progress = Math.max(this.progress, this.savedProgress);
    const work = (progress - this.savedProgress) * this.step.work;
    const [job] = await tx.job.updateManyAndReturn({
      where: { id: this.job.id, state: { in: UNFINISHED } },
      data: { state: 'running', stage: this.stage, doneWork: { increment: work } },
      select: { workStartedAt: true },
    });
    if (!job) throw new ClaimLost();
    if (!job.workStartedAt && this.step.work > 0) {
      await tx.job.updateMany({ where: { id: this.job.id }, data: { workStartedAt: this.step.startedAt } });
    }
    await this.write(tx, { ...change, progress });
    this.savedProgress = progress;
  }

  private async write(tx: Transaction, data: Prisma.StepUpdateManyMutationInput): Promise<void> {
    const { id, claimId } = this.step;
    const { count } = await tx.step.updateMany({ where: { id, claimId, state: 'running' }, data });
    if (count === 0) throw new ClaimLost();
  }
}

function done() {
  return { state: 'done', progress: 1, finishedAt: new Date() } as const;
}
