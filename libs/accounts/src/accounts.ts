import { createHash } from 'node:crypto';
import { Injectable, Module } from '@nestjs/common';
import { Database, DatabaseModule, newId } from '@renderhall/database';

const FIRST_ACCOUNT = 'default';
const FIRST_KEY = 'RENDERHALL_API_KEY';

/** Keys are long and random, so a fast hash guards them as well as a slow one would. */
export function hashKey(key: string): string {
  return createHash('sha256').update(key).digest('hex');
}

@Injectable()
export class Accounts {
  constructor(private readonly db: Database) {}

  /** The id of the account that a key opens. */
  async authenticate(key: string): Promise<string | undefined> {
    const found = await this.db.apiKey.findUnique({ where: { hash: hashKey(key), revokedAt: null } });
    return found?.accountId;
  }

  /** The id of the account with this name, which is made if there is none. */
  async named(name: string): Promise<string> {
    const found = await this.db.account.findUnique({ where: { name } });
    if (found) return found.id;
    await this.db.account.createMany({ data: { id: newId('acc'), name }, skipDuplicates: true });
    return this.named(name);
  }

  /** Makes the first account if there is none, and makes `key` replace the key that the setting last held. */
  async ensureFirstAccount(key: string): Promise<void> {
    const hash = hashKey(key);
    const accountId = await this.named(FIRST_ACCOUNT);
    await this.db.$transaction(async (tx) => {
      // Replicas that boot together take turns.
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${FIRST_KEY}))`;
      await tx.apiKey.deleteMany({ where: { accountId, name: FIRST_KEY, hash: { not: hash } } });
      await tx.apiKey.createMany({
        data: { id: newId('key'), accountId, name: FIRST_KEY, hash },
        skipDuplicates: true,
      });
    });
  }
}

@Module({ imports: [DatabaseModule], providers: [Accounts], exports: [Accounts] })
export class AccountsModule {}
