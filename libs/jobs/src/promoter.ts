import { Injectable } from '@nestjs/common';
import { Database, type Step } from '@renderhall/database';
import { Dispatcher } from './dispatcher.js';
import { HAS_NO_CHILD_LEFT, QUEUES } from './stage.js';

/** More than a worker starts between two promotions. */
const HEAD_STEPS = 16;

/**
 * A step is ranked when it is written, and BullMQ keeps that priority. Later steps, written when the backlog was
 * shorter, would pass it for as long as they kept coming.
 */
@Injectable()
export class Promoter {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** Ranks each account's oldest ready steps again. First place is only for an account that has no step running. */
  async promote(): Promise<void> {
    const overtaken = await this.db.$queryRaw<(Pick<Step, 'id' | 'queue'> & { rank: number })[]>`
      SELECT id, queue, rank FROM (
        SELECT head.*, (row_number() OVER (PARTITION BY account.id, queue ORDER BY "dueAt", priority))::int + EXISTS (
          SELECT FROM "Step" WHERE "accountId" = account.id AND state = 'running' AND queue = head.queue)::int AS rank
        FROM "Account" account, unnest(${QUEUES}::text[]) line, LATERAL (
          SELECT id, queue, priority, "dueAt" FROM "Step" step
          WHERE "accountId" = account.id AND state = 'waiting' AND queue = line AND "dueAt" < now() AND ${HAS_NO_CHILD_LEFT}
          ORDER BY "dueAt", priority LIMIT ${HEAD_STEPS}) head) ranked
      WHERE rank < priority ORDER BY rank`;
    for (const { rank: priority, ...step } of overtaken) {
      await this.dispatcher.reprioritize(step, priority);
      await this.db.step.updateMany({ where: { id: step.id }, data: { priority } });
    }
  }
}
