import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database, type Account, type Prisma, type Transaction } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Spend } from './spend.js';

export type Limits = Config['accountLimits'];
/** `spentUsd` is for this calendar month. */
export type Usage = { storedBytes: number; waitingJobs: number; spentUsd: number };

const WAITING: Prisma.JobWhereInput = { state: { in: ['queued', 'running'] } };

/** What accounts may hold, and what they do hold. Stored bytes are the sizes of assets, as `list_media` gives them. */
@Injectable()
export class Quotas {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly spend: Spend,
  ) {}

  limitsOf({ maxStoredBytes, maxWaitingJobs, maxRequestsPerMinute }: Account): Limits {
    const defaults = this.config.accountLimits;
    return {
      maxStoredBytes: maxStoredBytes === null ? defaults.maxStoredBytes : Number(maxStoredBytes),
      maxWaitingJobs: maxWaitingJobs ?? defaults.maxWaitingJobs,
      maxRequestsPerMinute: maxRequestsPerMinute ?? defaults.maxRequestsPerMinute,
    };
  }

  /** Refuses a job, which brings files of this size, if the account has no room for it. */
  async checkJob(accountId: string, bytes: number, tx: Transaction = this.db): Promise<void> {
    const limits = await this.limits(accountId, tx);
    if ((await tx.job.count({ where: { accountId, ...WAITING } })) >= limits.maxWaitingJobs) {
      const message = `This account has ${limits.maxWaitingJobs} unfinished jobs, the limit. Wait, or cancel some.`;
      throw new AppError('LIMIT_EXCEEDED', message);
    }
    refuseIfOver(await this.room(accountId, limits, tx), bytes, limits);
  }

  /** Refuses an asset's file unless it fits. `hold` writes what makes it count, and rivals wait their turn for it. */
  async reserveFile(
    file: { accountId: string; assetId: string; bytes: number },
    hold: (tx: Transaction) => Promise<unknown>,
  ): Promise<void> {
    const { accountId, assetId, bytes } = file;
    await this.db.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${accountId}))`;
      const limits = await this.limits(accountId, tx);
      refuseIfOver(await this.room(accountId, limits, tx, assetId), bytes, limits);
      await hold(tx);
    });
  }

  /** How many more bytes the account may store. */
  async roomOf(accountId: string): Promise<number> {
    return this.room(accountId, await this.limits(accountId, this.db), this.db);
  }

  async usageOfAll(): Promise<(accountId: string) => Usage> {
    const [assets, jobs, spent] = await Promise.all([
      this.db.asset.groupBy({ by: ['accountId'], _sum: { size: true } }),
      this.db.job.groupBy({ by: ['accountId'], where: WAITING, _count: true }),
      this.spend.thisMonth(),
    ]);
    const stored = new Map(assets.map((row) => [row.accountId, row._sum.size]));
    const waiting = new Map(jobs.map((row) => [row.accountId, row._count]));
    return (id) => ({
      storedBytes: Number(stored.get(id) ?? 0),
      waitingJobs: waiting.get(id) ?? 0,
      spentUsd: spent.get(id) ?? 0,
    });
  }

  private async limits(id: string, tx: Transaction): Promise<Limits> {
    return this.limitsOf(await tx.account.findUniqueOrThrow({ where: { id } }));
  }

  private async room(accountId: string, { maxStoredBytes }: Limits, tx: Transaction, besides = '') {
    if (maxStoredBytes === null) return Infinity;
    const [{ held }] = await tx.$queryRaw<[{ held: number }]>`
      SELECT coalesce(sum(CASE WHEN asset.size > 0 THEN asset.size ELSE upload."heldBytes" END), 0)::float AS held
      FROM "Asset" asset LEFT JOIN "Upload" upload ON upload."assetId" = asset.id
      WHERE asset."accountId" = ${accountId} AND asset.id <> ${besides}`;
    return maxStoredBytes - held;
  }
}

/** What brings no bytes of known size will still store some. */
function refuseIfOver(room: number, bytes: number, { maxStoredBytes }: Limits): void {
  if (Math.max(1, bytes) <= room) return;
  const held = `This account may store ${maxStoredBytes} bytes, and has ${Math.max(0, room)} left`;
  const fix = 'Remove assets with delete_media, or ask the operator for more.';
  throw new AppError('LIMIT_EXCEEDED', `${held}${bytes > 0 ? `, but this needs ${bytes}` : ''}. ${fix}`);
}
