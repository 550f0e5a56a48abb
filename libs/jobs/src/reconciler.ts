import { Injectable, Logger } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { Dispatcher } from './dispatcher.js';

const RECHECK_MS = 5000;
const BATCH = 500;

/** Dispatches again the unfinished jobs that BullMQ does not know: Valkey was flushed, or was down at the time. */
@Injectable()
export class Reconciler {
  private readonly log = new Logger(Reconciler.name);

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Looks at the jobs that have gone longest unchecked. Workers that call it at once take different jobs. */
  async reconcile(): Promise<void> {
    const due = await this.db.$queryRaw<{ id: string; rootStepId: string }[]>`
      UPDATE "Job" SET "checkedAt" = now() WHERE id IN (
        SELECT id FROM "Job" WHERE "checkedAt" < now() - ${RECHECK_MS} * interval '1 millisecond'
        ORDER BY "checkedAt" LIMIT ${BATCH} FOR NO KEY UPDATE SKIP LOCKED)
      RETURNING id, "rootStepId"`;
    for (const job of due) {
      if (await this.dispatcher.isQueued(job.rootStepId)) continue;
      this.log.log({ jobId: job.id }, 'dispatching again');
      await this.dispatcher.dispatch(job.id);
    }
  }

  /** Assets would stay `probing` if their job ended before their turn, or if their own entry was lost. */
  async probeOrphans(): Promise<void> {
    const where = { state: 'probing', inputOf: { none: { job: { finishedAt: null } } } } as const;
    for (const { id } of await this.db.asset.findMany({ where, select: { id: true }, take: BATCH })) {
      await this.dispatcher.probe(id);
    }
  }
}
