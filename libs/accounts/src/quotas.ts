import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database, type Account, type Prisma, type Transaction } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Spend } from './spend.js';
import { Turns } from './turns.js';

export type Limits = Config['accountLimits'];
/** `spentUsd` is for this calendar month. */
export type Usage = { storedBytes: number; waitingJobs: number; spentUsd: number };

/** `free` is what is left of `limit` once assets and the `staged` files of calls are counted. */
type Room = { limit: number; free: number; staged: number };

const WAITING: Prisma.JobWhereInput = { state: { in: ['queued', 'running'] } };

/** What accounts may hold, and what they do hold.  */
@Injectable()
export class Quotas {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly spend: Spend,
    private readonly turns: Turns,
  ) {}

  limitsOf({ maxStoredBytes, maxWaitingJobs, maxRequestsPerMinute }: Account): Limits {
    const defaults = this.config.accountLimits;
    return {
      maxStoredBytes: maxStoredBytes === null ? defaults.maxStoredBytes : Number(maxStoredBytes),
      maxWaitingJobs: maxWaitingJobs ?? defaults.maxWaitingJobs,
      maxRequestsPerMinute: maxRequestsPerMinute ?? defaults.maxRequestsPerMinute,
    };
  }

  /** Refuses a job, which brings files of this size, if the account has no room for it. Call it in the account's turn. */
  async checkJob(accountId: string, bytes: number, tx: Transaction): Promise<void> {
    refuseIfOver(await this.roomForJob(accountId, tx), bytes);
  }

  /** The same before a call's upload. Staged files are left out, since they may be this very call's. */
  async checkJobEarly(accountId: string, bytes: number): Promise<void> {
    const { limit, free, staged } = await this.roomForJob(accountId, this.db);
    refuseIfOver({ limit, free: free + staged, staged: 0 }, bytes);
  }

  /** Refuses an asset's file unless it fits. `hold` writes what makes it count, and rivals wait their turn for it. */
  reserveFile(
    { accountId, assetId, bytes }: { accountId: string; assetId: string; bytes: number },
    hold: (tx: Transaction) => Promise<unknown>,
  ): Promise<void> {
    return this.turns.take(accountId, async (tx) => {
      refuseIfOver(await this.room(await this.account(accountId, tx), tx, assetId), bytes);
      await hold(tx);
    });
  }

  /** Refuses a call's staged files unless they fit. They then count until they become assets or expire. */
  reserveStaged(accountId: string, uploads: { id: string; name: string; size: number }[]): Promise<void> {
    const bytes = uploads.reduce((sum, { size }) => sum + size, 0);
    return this.turns.take(accountId, async (tx) => {
      const account = await this.account(accountId, tx);
      let room = await this.room(account, tx);
      if (room.free === Infinity) return;
      if (room.free < bytes) {
        // No client can say that it has given up on a call, so sending the same file again is taken to mean that.
        const twins = { accountId, assetId: null, OR: uploads.map(({ name, size }) => ({ name, heldBytes: size })) };
        await tx.upload.updateMany({ where: twins, data: { expiresAt: new Date(0) } });
        room = await this.room(account, tx);
      }
      refuseIfOver(room, bytes);
      for (const { id, name, size } of uploads) {
        await tx.upload.updateMany({ where: { id }, data: { name, heldBytes: size } });
      }
    });
  }

  /** How many more bytes the account may store. */
  async roomOf(accountId: string): Promise<number> {
    return (await this.room(await this.account(accountId, this.db), this.db)).free;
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

  private account(id: string, tx: Transaction): Promise<Account> {
    return tx.account.findUniqueOrThrow({ where: { id } });
  }

  private async roomForJob(accountId: string, tx: Transaction): Promise<Room> {
    const account = await this.account(accountId, tx);
    const { maxWaitingJobs } = this.limitsOf(account);
    if ((await tx.job.count({ where: { accountId, ...WAITING } })) < maxWaitingJobs) return this.room(account, tx);
    const message = `This account has ${maxWaitingJobs} unfinished jobs, the limit. Wait, or cancel some.`;
    throw new AppError('LIMIT_EXCEEDED', message);
  }

  private async room(account: Account, tx: Transaction, besides = ''): Promise<Room> {
    const limit = this.limitsOf(account).maxStoredBytes;
    if (limit === null) return { limit: Infinity, free: Infinity, staged: 0 };
    // A whole upload with no object has handed it to an asset.
    const [{ stored, staged }] = await tx.$queryRaw<[{ stored: number; staged: number }]>`
      SELECT (SELECT coalesce(sum(CASE WHEN asset.size > 0 THEN asset.size ELSE upload."heldBytes" END), 0)
              FROM "Asset" asset LEFT JOIN "Upload" upload ON upload."assetId" = asset.id
              WHERE asset."accountId" = ${account.id} AND asset.id <> ${besides})::float AS stored,
             (SELECT coalesce(sum("heldBytes"), 0) FROM "Upload"
              WHERE "accountId" = ${account.id} AND "assetId" IS NULL AND "expiresAt" > now()
                AND NOT ("isWhole" AND "objectKey" IS NULL))::float AS staged`;
    return { limit, free: limit - stored - staged, staged };
  }
}

/** What brings no bytes of known size will still store some. */
function refuseIfOver({ limit, free, staged }: Room, bytes: number): void {
  if (Math.max(1, bytes) <= free) return;
  const needed = bytes > 0 ? `, but this needs ${bytes}` : '';
  const sentences = [
    `This account may store ${limit} bytes, and has ${Math.max(0, free)} left${needed}.`,
    ...(staged > 0 ? [`Unfinished uploads hold ${staged}, until they finish or expire.`] : []),
    'Remove assets with delete_media, or ask the operator for more.',
  ];
  throw new AppError('LIMIT_EXCEEDED', sentences.join(' '));
}
