import { Injectable, Logger } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { Dispatcher } from './dispatcher.js';

const RECHECK_MS = 5000;
const BATCH = 500;

/** Dispatches again the unfinished jobs that BullMQ does not know: Valkey was flushed or down, or an entry was removed. */
@Injectable()
export class Reconciler {
  private readonly log = new Logger(Reconciler.name);

  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Looks at the jobs that have gone longest unchecked. Workers that call it at once take different jobs. */
  async reconcile(): Promise<void> {
    const due = await this.db.$queryRaw<{ jobId: string; accountId: string; id: string; queue: string }[]>`
      UPDATE "Job" job SET "checkedAt" = now() FROM "Step" root
      WHERE root.id = job."rootStepId" AND job.id IN (
        SELECT id FROM "Job" WHERE "checkedAt" < now() - ${RECHECK_MS} * interval '1 millisecond'
        ORDER BY "checkedAt" LIMIT ${BATCH} FOR NO KEY UPDATE SKIP LOCKED)
      RETURNING root."jobId", root."accountId", root.id, root.queue`;
    for (const { jobId, accountId, ...root } of due) {
      if (await this.dispatcher.isQueued(root)) continue;
      this.log.log({ jobId, accountId }, 'dispatching again');
      await this.dispatcher.dispatch(jobId);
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
