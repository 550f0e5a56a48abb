import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Database, type Prisma } from '@renderhall/database';
import { AppError, type ErrorCode } from '@renderhall/errors';
import { Claim, ClaimLost } from './claim.js';
import { Dispatcher } from './dispatcher.js';
import { JobStore } from './job-store.js';
import { WORKER_NAME } from './workers.js';

/** Does a step's work and then settles its claim: `complete`, `postpone`, `advance` or `succeed`. */
export type StepHandler = (claim: Claim, signal: AbortSignal) => Promise<void>;

/** What becomes of the step's queue entry: it ends, it goes back in line, or it waits until a time. */
export type StepOutcome = 'settled' | 'handed back' | Date;

const HEARTBEAT_MS = 500;
const EARLY_ROOT_MS = 1000;
const MAX_ABANDONED_ATTEMPTS = 4;
/** With doubling waits, eight attempts ride out about two minutes of an outage. A failed render gets one more. */
const MAX_ATTEMPTS: Partial<Record<ErrorCode, number>> = {
  STORAGE_UNAVAILABLE: 8,
  DISK_FULL: 8,
  PROVIDER_UNAVAILABLE: 6,
  INTERNAL: 5,
};

/** Runs one attempt at a step, and decides what a failure means for its job. */
@Injectable()
export class StepRunner {
  private readonly log = new Logger(StepRunner.name);

  constructor(
    private readonly db: Database,
    private readonly jobs: JobStore,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Throws when the step should be tried again after a wait. When `shutdown` fires, hands it back uncounted. */
  async run(stepId: string, handle: StepHandler, shutdown: AbortSignal): Promise<StepOutcome> {
    const { db, jobs, dispatcher } = this;
    const claim = await Claim.take({ db, jobs, dispatcher }, stepId, WORKER_NAME);
    if (!claim) return this.awaitChildren(stepId);
    const over = new AbortController();
    const beating = this.keepBeating(claim, over);
    try {
      if (claim.wasAbandoned && claim.step.attempts > MAX_ABANDONED_ATTEMPTS) {
        const message = `Workers died ${MAX_ABANDONED_ATTEMPTS} times on this job. They may need more memory.`;
        throw new AppError('WORKER_LOST', message);
      }
      await handle(claim, AbortSignal.any([over.signal, shutdown]));
      const { jobId, accountId, kind } = claim.step;
      if (!claim.postponedUntil) this.log.log({ jobId, accountId, stepId, kind }, 'step done');
      return claim.postponedUntil ?? 'settled';
    } catch (error) {
      if (error instanceof ClaimLost || over.signal.aborted) return 'settled';
      if (!shutdown.aborted) return await this.settleFailure(claim, AppError.from(error));
      await claim.release().catch(ignoreLostClaim);
      return 'handed back';
    } finally {
      over.abort();
      await beating;
    }
  }

  /** BullMQ lets a root go early when a child's entry is removed, so the child is sent again and the root waits. */
  private async awaitChildren(stepId: string): Promise<StepOutcome> {
    const where: Prisma.StepWhereUniqueInput = { id: stepId, state: { in: ['waiting', 'running'] } };
    const root = await this.db.step.findUnique({ where, select: { jobId: true } });
    if (!root) return 'settled';
    await this.dispatcher.dispatch(root.jobId);
    return new Date(Date.now() + EARLY_ROOT_MS);
  }

  /** Saves progress, and stops the step once its job is cancelled or its claim is gone. */
  private async keepBeating(claim: Claim, over: AbortController): Promise<void> {
    while (await sleep(HEARTBEAT_MS, true, { signal: over.signal }).catch(() => false)) {
      await claim.heartbeat().catch((err: unknown) => {
        if (err instanceof ClaimLost) over.abort(err);
        else this.log.warn({ err, jobId: claim.job.id, accountId: claim.job.accountId }, 'heartbeat failed');
      });
    }
  }

  private async settleFailure(claim: Claim, err: AppError): Promise<'settled'> {
    const { jobId, accountId, kind, attempts } = claim.step;
    this.log.warn({ err, jobId, accountId, kind, attempts, code: err.code }, 'step failed');
    if (err.retryable && attempts < (MAX_ATTEMPTS[err.code] ?? 2)) {
      await claim.release(err).catch(ignoreLostClaim);
      throw err;
    }
    await claim.fail(err).catch(ignoreLostClaim);
    return 'settled';
  }
}

function ignoreLostClaim(error: unknown): void {
  if (!(error instanceof ClaimLost)) throw error;
}
