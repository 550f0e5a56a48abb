import { Injectable, Module } from '@nestjs/common';
import { Database, DatabaseModule, newId, Prisma, type Charge, type Transaction } from '@renderhall/database';
import { AppError } from '@renderhall/errors';

type Payer = { id: string; accountId: string };

const MONTH_START = Prisma.sql`date_trunc('month', now(), 'UTC')`;

/**
 * What accounts spend at providers. A job first reserves its estimate, and each request then draws on that. An
 * account has committed this month's charges and what its unfinished jobs have yet to draw, so however a job ends,
 * the rest of its reservation is free again.
 */
@Injectable()
export class Spend {
  constructor(private readonly db: Database) {}

  /** Refuses what would pass the caller's limit or the account's cap as things stand. `jobId`'s reservation is left out. */
  async check(
    accountId: string,
    usd: number,
    maxCostUsd: number | undefined,
    tx: Transaction = this.db,
    jobId = '',
  ): Promise<void> {
    if (usd === 0) return;
    const [account] = await tx.$queryRaw<{ name: string; cap: number; left: number; drawn: number }[]>`
      SELECT name, "monthlyCapUsd"::float AS cap, ("monthlyCapUsd"
        - (SELECT coalesce(sum(usd), 0) FROM "Charge" WHERE "accountId" = account.id AND "createdAt" >= ${MONTH_START})
        - (SELECT coalesce(sum(greatest("reservedUsd" - "costUsd", 0)), 0) FROM "Job"
           WHERE "accountId" = account.id AND state IN ('queued', 'running') AND id <> ${jobId}))::float AS left,
        coalesce((SELECT "costUsd" FROM "Job" WHERE id = ${jobId}), 0)::float AS drawn
      FROM "Account" account WHERE id = ${accountId}`;
    const { name, cap, left, drawn } = account!;
    const total = Number((drawn + usd).toFixed(6));
    if (maxCostUsd !== undefined && total > maxCostUsd) {
      throw new AppError(
        'OVER_BUDGET',
        `This would cost $${total}, and maxCostUsd is ${maxCostUsd}. Raise it, or ask for less.`,
      );
    }
    if (usd <= left) return;
    const fix = `The operator can raise it: renderhall accounts set ${name} --monthly-cap USD`;
    throw new AppError(
      'OVER_BUDGET',
      `This would cost $${usd}, and the account has $${Math.max(0, left)} left of its monthly cap of $${cap}. ${fix}`,
    );
  }

  /** Holds this much for the requests that a job has yet to send. An account's reservations take turns. */
  async reserve(job: Payer, usd: number, tx?: Transaction): Promise<void> {
    if (usd === 0) return;
    if (!tx) return this.db.$transaction((own) => this.reserve(job, usd, own));
    await this.lock(job, tx);
    const select = { maxCostUsd: true, reservedUsd: true, costUsd: true, isRestored: true };
    const row = await tx.job.findUniqueOrThrow({ where: { id: job.id }, select });
    const { maxCostUsd, reservedUsd, costUsd, isRestored } = row;
    if (isRestored) {
      const problem = 'This job was restored from a backup, and may have paid for this since.';
      throw new AppError('OUTCOME_UNKNOWN', `${problem} Run it again to pay.`);
    }
    if (costUsd.add(usd).lte(reservedUsd)) return;
    await this.check(job.accountId, usd, maxCostUsd?.toNumber(), tx, job.id);
    await tx.job.updateMany({ where: { id: job.id }, data: { reservedUsd: costUsd.add(usd) } });
  }

  find(jobId: string, subject: string): Promise<Charge | null> {
    return this.db.charge.findUnique({ where: { jobId_subject: { jobId, subject } } });
  }

  /**
   * Records a request that is about to be sent. Only a caller that is given a charge may send it: otherwise the job
   * has `ended`, has `sent` it before, or must wait while it is in flight for another job, if it `isShared`.
   */
  open(
    job: Payer,
    request: Pick<Charge, 'subject' | 'model'> & { usd: number },
    isShared = false,
  ): Promise<Charge | 'ended' | 'sent' | 'in flight'> {
    const { subject, usd } = request;
    return this.db.$transaction(async (tx) => {
      await this.lock(job, tx);
      if (await tx.charge.count({ where: { jobId: job.id, subject } })) return 'sent';
      const elsewhere = { accountId: job.accountId, subject, state: 'sending', job: { finishedAt: null } } as const;
      if (isShared && (await tx.charge.count({ where: elsewhere }))) return 'in flight';
      await this.reserve(job, usd, tx);
      const { count } = await tx.job.updateMany({
        where: { id: job.id, finishedAt: null },
        data: { costUsd: { increment: usd } },
      });
      if (count === 0) return 'ended';
      return tx.charge.create({ data: { ...request, id: newId('chg'), accountId: job.accountId, jobId: job.id } });
    });
  }

  /** The provider has taken the request, and this finds it again. */
  async accept({ id }: Charge, handle: Prisma.InputJsonObject): Promise<void> {
    await this.db.charge.updateMany({ where: { id }, data: { state: 'accepted', handle } });
  }

  /** The request has ended, and its charge stands. */
  async settle({ id }: Charge): Promise<void> {
    await this.db.charge.updateMany({ where: { id }, data: { state: 'settled' } });
  }

  /** The request has ended, and made nothing. */
  waive(charge: Charge): Promise<void> {
    const { id, usd } = charge;
    return this.refund(charge, (tx) =>
      tx.charge.updateMany({ where: { id, usd }, data: { state: 'settled', usd: 0 } }),
    );
  }

  /** The provider certainly never took the request, so it may be sent again. */
  withdraw(charge: Charge): Promise<void> {
    return this.refund(charge, (tx) => tx.charge.deleteMany({ where: { id: charge.id, state: 'sending' } }));
  }

  /** Each account's charges in this calendar month, in UTC. */
  async thisMonth(): Promise<Map<string, number>> {
    const rows = await this.db.$queryRaw<{ accountId: string; usd: number }[]>`
      SELECT "accountId", sum(usd)::float AS usd FROM "Charge" WHERE "createdAt" >= ${MONTH_START} GROUP BY "accountId"`;
    return new Map(rows.map(({ accountId, usd }) => [accountId, usd]));
  }

  /** The same for each model, dearest first. */
  thisMonthByModel(): Promise<{ model: string; usd: number }[]> {
    return this.db.$queryRaw`
      SELECT model, sum(usd)::float AS usd FROM "Charge" WHERE "createdAt" >= ${MONTH_START}
      GROUP BY model HAVING sum(usd) > 0 ORDER BY 2 DESC`;
  }

  private async refund({ jobId, usd }: Charge, change: (tx: Transaction) => Promise<{ count: number }>): Promise<void> {
    await this.db.$transaction(async (tx) => {
      const { count } = await change(tx);
      if (count > 0 && jobId) await tx.job.updateMany({ where: { id: jobId }, data: { costUsd: { decrement: usd } } });
    });
  }

  private async lock({ accountId }: Payer, tx: Transaction): Promise<void> {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${`spend ${accountId}`}))`;
  }
}

@Module({ imports: [DatabaseModule], providers: [Spend], exports: [Spend] })
export class SpendModule {}
