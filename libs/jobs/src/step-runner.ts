import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { AppError, type ErrorCode } from '@renderhall/errors';
import { Claim, ClaimLost } from './claim.js';
import { Dispatcher } from './dispatcher.js';
import { JobStore } from './job-store.js';

/** Does a step's work and then settles its claim: `complete`, `advance` or `succeed`. */
export type StepHandler = (claim: Claim, signal: AbortSignal) => Promise<void>;

const HEARTBEAT_MS = 500;
const MAX_ABANDONED_ATTEMPTS = 4;
/** With doubling waits, eight attempts ride out about two minutes of an outage. A failed render gets one more. */
const MAX_ATTEMPTS: Partial<Record<ErrorCode, number>> = { STORAGE_UNAVAILABLE: 8, DISK_FULL: 8, INTERNAL: 5 };

/** Runs one attempt at a step, and decides what a failure means for its job. */
@Injectable()
export class StepRunner {
  private readonly log = new Logger(StepRunner.name);
  private readonly worker = `${hostname()}:${process.pid}`;

  constructor(
    private readonly db: Database,
    private readonly jobs: JobStore,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Throws when the step should be tried again after a wait. When `shutdown` fires, hands it back uncounted. */
  async run(stepId: string, handle: StepHandler, shutdown: AbortSignal): Promise<'settled' | 'handed back'> {
    const { db, jobs, dispatcher } = this;
    const claim = await Claim.take({ db, jobs, dispatcher }, stepId, this.worker);
    if (!claim) return 'settled';
    const over = new AbortController();
    const beating = this.keepBeating(claim, over);
    try {
      if (claim.wasAbandoned && claim.step.attempts > MAX_ABANDONED_ATTEMPTS) {
        const message = `Workers died ${MAX_ABANDONED_ATTEMPTS} times on this job. They may need more memory.`;
        throw new AppError('WORKER_LOST', message);
      }
      await handle(claim, AbortSignal.any([over.signal, shutdown]));
      return 'settled';
    } catch (error) {
      if (error instanceof ClaimLost || over.signal.aborted) return 'settled';
      if (!shutdown.aborted) return await this.settleFailure(claim, AppError.from(error));
      await claim.release({ counted: false }).catch(ignoreLostClaim);
      return 'handed back';
    } finally {
      over.abort();
      await beating;
    }
  }

  /** Saves progress, and stops the step once its job is cancelled or its claim is gone. */
  private async keepBeating(claim: Claim, over: AbortController): Promise<void> {
    while (await sleep(HEARTBEAT_MS, true, { signal: over.signal }).catch(() => false)) {
      await claim.heartbeat().catch((err: unknown) => {
        if (err instanceof ClaimLost) over.abort(err);
        else this.log.warn({ err, jobId: claim.job.id }, 'heartbeat failed');
      });
    }
  }

  private async settleFailure(claim: Claim, err: AppError): Promise<'settled'> {
    const { jobId, accountId, kind, attempts } = claim.step;
    this.log.warn({ err, jobId, accountId, kind, attempts, code: err.code }, 'step failed');
    if (err.retryable && attempts < (MAX_ATTEMPTS[err.code] ?? 2)) {
      await claim.release({ counted: true }).catch(ignoreLostClaim);
      throw err;
    }
    await claim.fail(err.failure).catch(ignoreLostClaim);
    return 'settled';
  }
}

function ignoreLostClaim(error: unknown): void {
  if (!(error instanceof ClaimLost)) throw error;
}
