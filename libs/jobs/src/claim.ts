import { randomUUID } from 'node:crypto';
import { newId, type Database, type Job, type Prisma, type Step, type Transaction } from '@renderhall/database';
import type { AppError } from '@renderhall/errors';
import type { Dispatcher } from './dispatcher.js';
import type { JobStore } from './job-store.js';
import { causeOf } from './cause.js';
import { UNFINISHED } from './progress.js';
import { HAS_NO_CHILD_LEFT, insertStage, type Stage } from './stage.js';

/** The job has ended, or the step was given to another worker. Whatever this one did must come to nothing. */
export class ClaimLost extends Error {}

/** A worker is taken for dead only when neither Postgres nor Valkey has heard from it for this long. */
export const HOLD_MS = 10_000;
const holdFromNow = () => new Date(Date.now() + HOLD_MS);

type Services = { db: Database; jobs: JobStore; dispatcher: Dispatcher };
export type Success = Pick<Prisma.JobUpdateManyMutationInput, 'warnings' | 'stats' | 'report'>;
export type StepStats = Partial<Record<'framesEncoded' | 'framesCopied' | 'framesCached', number>>;

/**
 * One worker's hold on one step. Every write is guarded by the claim's id. Transactions lock the job's row
 * before the step's, so they cannot deadlock with a cancel.
 */
export class Claim {
  private savedProgress: number;
  private progress = 0;
  private stage: string | undefined;
  private stats: StepStats | undefined;
  /** When the step asked to be run again, if it has. */
  postponedUntil: Date | undefined;

  private constructor(
    private readonly services: Services,
    readonly step: Step,
    readonly job: Pick<Job, 'id' | 'accountId'>,
  ) {
    this.savedProgress = step.progress;
  }

  /** Gives nothing when the step is done or held, its job has ended, or one of its children is unfinished. */
  static async take(services: Services, stepId: string, worker: string): Promise<Claim | undefined> {
    const now = new Date();
    // A step that was postponed keeps its first start.
    const [step] = await services.db.$queryRaw<Step[]>`
      UPDATE "Step" step SET state = 'running', "claimId" = ${randomUUID()}, worker = ${worker},
        "heldUntil" = ${holdFromNow()}, attempts = attempts + 1, deaths = deaths + (state = 'running')::int,
        "startedAt" = CASE WHEN "dueAt" > "startedAt" THEN "startedAt" ELSE ${now} END
      WHERE id = ${stepId} AND (state = 'waiting' OR state = 'running' AND ("heldUntil" > ${now}) IS NOT TRUE)
        AND ${HAS_NO_CHILD_LEFT}
      RETURNING *`;
    return step && new Claim(services, step, { id: step.jobId, accountId: step.accountId });
  }

  /** Tells the operator what the step did. It is saved with the step's next write, and a count replaces its last value. */
  note(stats: StepStats): void {
    this.stats = { ...this.stats, ...stats };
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

  /** Hands the step back to be tried again. With no `error`, the attempt is not counted. */
  async release(error?: AppError): Promise<void> {
    const change = error ? { cause: causeOf(error), failures: { push: error.code } } : { attempts: { decrement: 1 } };
    await this.write(this.services.db, { state: 'waiting', ...change });
  }

  /** Ends this run of the step, which is run again after the delay. Meanwhile it holds no slot, and it costs no attempt. */
  async postpone(delayMs: number): Promise<void> {
    const dueAt = new Date(Date.now() + delayMs);
    await this.services.db.$transaction((tx) => this.save(tx, { state: 'waiting', attempts: { decrement: 1 }, dueAt }));
    this.postponedUntil = dueAt;
  }

  /** Ends this root step and starts the job's next stage. `warnings`, if given, replace the job's. */
  async advance(next: Stage, warnings?: Prisma.InputJsonValue): Promise<void> {
    this.report(1);
    const rootStepId = newId('stp');
    const workLeft = next.children.reduce((sum, step) => sum + step.work, next.root.work + (next.laterWork ?? 0));
    await this.services.db.$transaction(async (tx) => {
      const doneWork = await this.save(tx, done());
      const plan = { rootStepId, totalWork: doneWork + workLeft, warnings, stage: 'waiting for a worker' };
      await tx.job.update({ where: { id: this.job.id }, data: plan, select: { id: true } });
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

  async fail(error: AppError): Promise<void> {
    const cause = causeOf(error);
    const outcome = { state: 'failed', stage: 'failed', error: error.failure, cause } as const;
    await this.services.jobs.end({ id: this.job.id }, outcome, (tx) =>
      this.write(tx, { cause, finishedAt: new Date() }),
    );
  }

  /** Gives the work that the job has done so far. */
  private async save(tx: Transaction, change: Prisma.StepUpdateManyMutationInput): Promise<number> {
    const progress = Math.max(this.progress, this.savedProgress);
    const work = (progress - this.savedProgress) * this.step.work;
    const [job] = await tx.job.updateManyAndReturn({
      where: { id: this.job.id, state: { in: UNFINISHED } },
      data: { state: 'running', stage: this.stage, doneWork: { increment: work } },
      select: { workStartedAt: true, doneWork: true },
    });
    if (!job) throw new ClaimLost();
    if (!job.workStartedAt && this.step.work > 0) {
      await tx.job.updateMany({ where: { id: this.job.id }, data: { workStartedAt: this.step.startedAt } });
    }
    await this.write(tx, { ...change, progress });
    this.savedProgress = progress;
    return job.doneWork;
  }

  private async write(tx: Transaction, data: Prisma.StepUpdateManyMutationInput): Promise<void> {
    const { id, claimId } = this.step;
    const { count } = await tx.step.updateMany({
      where: { id, claimId, state: 'running' },
      data: { ...data, stats: this.stats, heldUntil: holdFromNow() },
    });
    if (count === 0) throw new ClaimLost();
  }
}

function done() {
  return { state: 'done', progress: 1, finishedAt: new Date() } as const;
}
