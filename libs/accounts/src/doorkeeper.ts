import { Injectable } from '@nestjs/common';
import { Database, type Account } from '@renderhall/database';
import { LRUCache } from 'lru-cache';
import { Accounts } from './accounts.js';
import { hashKey } from './keys.js';
import { Quotas } from './quotas.js';

export type Visitor = { accountId: string; maxRequestsPerMinute: number };

const MINUTE_MS = 60_000;
/** An answer is remembered for a second, so a revocation or a new limit takes that long. */
const REMEMBERED = { max: 10_000, ttl: 1000, ignoreFetchAbort: true };

/** Stands on the path of every request, so it works from this process's memory. */
@Injectable()
export class Doorkeeper {
  private readonly keys = new LRUCache<string, Visitor | false>({
    ...REMEMBERED,
    fetchMethod: (hash) => this.lookUp(hash),
  });
  private readonly names = new LRUCache<string, Visitor>({
    ...REMEMBERED,
    fetchMethod: async (name) => this.visitorFor(await this.accounts.named(name)),
  });
  private readonly minutes = new LRUCache<string, { requests: number }>({ max: 100_000, ttl: MINUTE_MS });

  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
    private readonly quotas: Quotas,
  ) {}

  /** A miss is remembered too, since every access token is first tried as a key. */
  async byKey(key: string): Promise<Visitor | undefined> {
    return (await this.keys.fetch(hashKey(key))) || undefined;
  }

  /** The account is made if there is none. */
  byName(name: string): Promise<Visitor | undefined> {
    return this.names.fetch(name);
  }

  /** Counts a request, and gives the seconds until the account may make one: 0 if this one is within its rate. */
  count({ accountId, maxRequestsPerMinute }: Visitor): number {
    let minute = this.minutes.get(accountId);
    if (!minute) this.minutes.set(accountId, (minute = { requests: 0 }));
    if (minute.requests >= maxRequestsPerMinute) {
      return Math.max(1, Math.ceil(this.minutes.getRemainingTTL(accountId) / 1000));
    }
    minute.requests += 1;
    return 0;
  }

  private async lookUp(hash: string): Promise<Visitor | false> {
    const key = await this.db.apiKey.findUnique({ where: { hash, revokedAt: null }, include: { account: true } });
    if (!key) return false;
    if (Date.now() - Number(key.usedAt) > MINUTE_MS) {
      await this.db.apiKey.updateMany({ where: { hash }, data: { usedAt: new Date() } });
    }
    return this.visitorFor(key.account);
  }

  private visitorFor(account: Account): Visitor {
    return { accountId: account.id, maxRequestsPerMinute: this.quotas.limitsOf(account).maxRequestsPerMinute };
  }
}
