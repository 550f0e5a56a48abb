import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Database, databaseDown, isDatabaseDown } from '@renderhall/database';
import { AppError, type ErrorCode } from '@renderhall/errors';
import pRetry from 'p-retry';
import { Claim, ClaimLost } from './claim.js';
import { Dispatcher } from './dispatcher.js';
import { JobStore } from './job-store.js';
import { WORKER_NAME } from './workers.js';

/** Does a step's work and then settles its claim: `complete`, `postpone`, `advance` or `succeed`. */
export type StepHandler = (claim: Claim, signal: AbortSignal) => Promise<void>;

const HEARTBEAT_MS = 500;
const RECHECK_HELD_MS = 1000;
const MAX_DEATHS = 4;
/**
 * Each kind of failure is counted apart, so an outage does not use up the second try that a failed render gets.
 * With doubling waits, eight attempts ride out about two minutes.
 */
const MAX_ATTEMPTS: Partial<Record<ErrorCode, number>> = {
  DATABASE_UNAVAILABLE: 8,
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

  /**
   * Gives the time at which to run the step again, if it is to be. Throws when it failed and gets another try.
   * When `shutdown` fires, the step is handed back uncounted.
   */
  async run(stepId: string, handle: StepHandler, shutdown: AbortSignal): Promise<Date | undefined> {
    const { db, jobs, dispatcher } = this;
    const claim = await Claim.take({ db, jobs, dispatcher }, stepId, WORKER_NAME);
    if (!claim) return this.recheckIfHeld(stepId);
    const over = new AbortController();
    const beating = this.keepBeating(claim, over);
    try {
      if (claim.step.deaths >= MAX_DEATHS) {
        throw new AppError('WORKER_LOST', `Workers died ${MAX_DEATHS} times on this job. They may need more memory.`);
      }
      await handle(claim, AbortSignal.any([over.signal, shutdown]));
      const { jobId, accountId, kind } = claim.step;
      if (!claim.postponedUntil) this.log.log({ jobId, accountId, stepId, kind }, 'step done');
      return claim.postponedUntil;
    } catch (error) {
      if (error instanceof ClaimLost || over.signal.aborted) return undefined;
      if (shutdown.aborted) {
        await claim.release().catch(ignoreLostClaim);
        return new Date();
      }
      await this.settleFailure(claim, isDatabaseDown(error) ? databaseDown(error) : AppError.from(error), shutdown);
      return undefined;
    } finally {
      over.abort();
      await beating;
    }
  }

  /**
   * A step comes up while a live worker holds it when Valkey has lost its lock. A root comes up early when a child's
   * entry was removed: its own entry then ends too, and the reconciler dispatches the job again.
   */
  private async recheckIfHeld(id: string): Promise<Date | undefined> {
    const isHeld = await this.db.step.count({ where: { id, state: 'running' } });
    return isHeld ? new Date(Date.now() + RECHECK_HELD_MS) : undefined;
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

  private async settleFailure(claim: Claim, err: AppError, signal: AbortSignal): Promise<void> {
    const { jobId, accountId, kind, attempts, failures } = claim.step;
    this.log.warn({ err, jobId, accountId, kind, attempts, code: err.code }, 'step failed');
    const alike = failures.filter((code) => code === err.code).length + 1;
    const isRetried = err.retryable && alike < (MAX_ATTEMPTS[err.code] ?? 2);
    // This waits for Postgres, since a step that is left running counts as its worker's death.
    await pRetry(() => (isRetried ? claim.release(err) : claim.fail(err)), {
      shouldRetry: ({ error }) => isDatabaseDown(error),
      retries: Infinity,
      maxTimeout: 2000,
      signal,
    }).catch(ignoreLostClaim);
    if (isRetried) throw err;
  }
}

function ignoreLostClaim(error: unknown): void {
  if (!(error instanceof ClaimLost)) throw error;
}
