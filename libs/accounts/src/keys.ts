import { hash, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database, newId, type ApiKey } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Accounts } from './accounts.js';

const FIRST_ACCOUNT = 'default';
const FIRST_KEY = 'RENDERHALL_API_KEY';

export type KeySummary = Omit<ApiKey, 'hash'>;

/** Keys are long and random, so a fast hash guards them as well as a slow one would. */
export const hashKey = (key: string): string => hash('sha256', key);

@Injectable()
export class Keys {
  constructor(
    private readonly db: Database,
    private readonly accounts: Accounts,
  ) {}

  /** Of one account or of all, revoked ones included. */
  async list(account?: string): Promise<KeySummary[]> {
    const accountId = account && (await this.accounts.find(account)).id;
    return this.db.apiKey.findMany({ where: { accountId }, omit: { hash: true }, orderBy: { createdAt: 'asc' } });
  }

  /** The only time that the key itself is known. */
  async create(account: string, name: string): Promise<{ id: string; key: string }> {
    if (name === FIRST_KEY)
      throw new AppError('INVALID_ARGUMENT', `${name} names the setting’s key. Use another name.`);
    const [id, key] = [newId('key'), `rh_${randomBytes(24).toString('hex')}`];
    const accountId = (await this.accounts.find(account)).id;
    await this.db.apiKey.create({ data: { id, accountId, name, hash: hashKey(key) } });
    return { id, key };
  }

  /** Every replica refuses the key within a second. */
  async revoke(id: string): Promise<void> {
    if (!(await this.db.apiKey.findUnique({ where: { id } })))
      throw new AppError('NOT_FOUND', `There is no key ${id}.`);
    await this.db.apiKey.updateMany({ where: { id, revokedAt: null }, data: { revokedAt: new Date() } });
  }

  /** Makes the first account if there is none, and makes `key` replace the key that the setting last held. */
  async setFirstKey(key: string): Promise<void> {
    const first = { accountId: (await this.accounts.named(FIRST_ACCOUNT)).id, name: FIRST_KEY };
    await this.db.$transaction(async (tx) => {
      // Replicas that boot together take turns.
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${FIRST_KEY}))`;
      // A revoked one stays, so that it is still refused if the setting ever holds it again.
      await tx.apiKey.deleteMany({ where: { ...first, hash: { not: hashKey(key) }, revokedAt: null } });
      await tx.apiKey.createMany({ data: { ...first, id: newId('key'), hash: hashKey(key) }, skipDuplicates: true });
    });
  }
}
