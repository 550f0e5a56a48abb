import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@renderhall/database';
import pLimit, { type LimitFunction } from 'p-limit';

/** One transaction holds the lock, and the next is ready at it. */
const CONNECTIONS_AN_ACCOUNT = 2;

/** Runs an account's transactions one at a time, on all replicas, so that what each counts is exact. */
@Injectable()
export class Turns {
  private readonly lines = new Map<string, { limit: LimitFunction; length: number }>();

  constructor(private readonly db: Database) {}

  /** The rest wait here and not in Postgres, where a burst from one account would take the whole pool. */
  async take<Result>(accountId: string, work: (tx: Transaction) => Promise<Result>): Promise<Result> {
    const line = this.lines.get(accountId) ?? { limit: pLimit(CONNECTIONS_AN_ACCOUNT), length: 0 };
    this.lines.set(accountId, line);
    line.length++;
    try {
      return await line.limit(() =>
        this.db.$transaction(async (tx) => {
          await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${accountId}))`;
          return work(tx);
        }),
      );
    } finally {
      if (--line.length === 0) this.lines.delete(accountId);
    }
  }
}
