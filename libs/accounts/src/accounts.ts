import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database, newId, type Account } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { z } from 'zod';
import { Quotas, type Limits, type Usage } from './quotas.js';

export const Name = z
  .string()
  .trim()
  .min(1, 'Give a name.')
  .max(200, 'Give a name of at most 200 characters.')
  .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Remove the control character.');

/** Null gives a limit back to the server's setting, and a field that is left out stays as it is. */
export const LimitChanges = z
  .strictObject({
    maxStoredBytes: z.int().min(0).nullable(),
    maxWaitingJobs: z.int32().min(0).nullable(),
    maxRequestsPerMinute: z.int32().min(0).nullable(),
    monthlyCapUsd: z.number('Give a cap from 0 to 10,000,000 dollars.').min(0).max(1e7),
  })
  .partial();
export type LimitChanges = z.infer<typeof LimitChanges>;

export type AccountSummary = Pick<Account, 'id' | 'name' | 'createdAt'> & {
  /** Those that apply: its own, else the server's. */
  limits: Limits;
  ownLimits: Required<LimitChanges>;
  usage: Usage;
};

/** Accounts as the operator manages them. Callers parse what they are given with `Name` and `LimitChanges`. */
@Injectable()
export class Accounts {
  constructor(
    private readonly db: Database,
    private readonly quotas: Quotas,
  ) {}

  async list(): Promise<AccountSummary[]> {
    const [accounts, usageOf] = await Promise.all([
      this.db.account.findMany({ orderBy: { name: 'asc' } }),
      this.quotas.usageOfAll(),
    ]);
    return accounts.map((account) => {
      const { id, name, createdAt, maxStoredBytes, maxWaitingJobs, maxRequestsPerMinute } = account;
      const ownLimits = {
        maxStoredBytes: maxStoredBytes === null ? null : Number(maxStoredBytes),
        maxWaitingJobs,
        maxRequestsPerMinute,
        monthlyCapUsd: Number(account.monthlyCapUsd),
      };
      return { id, name, createdAt, ownLimits, limits: this.quotas.limitsOf(account), usage: usageOf(id) };
    });
  }

  async find(idOrName: string): Promise<Account> {
    const found =
      (await this.db.account.findUnique({ where: { id: idOrName } })) ??
      (await this.db.account.findUnique({ where: { name: idOrName } }));
    if (!found) throw new AppError('NOT_FOUND', `There is no account ${idOrName}.`);
    return found;
  }

  /** Gives the new account's id. */
  async create(name: string, limits: LimitChanges = {}): Promise<string> {
    const id = newId('acc');
    const { count } = await this.db.account.createMany({ data: { id, name, ...limits }, skipDuplicates: true });
    if (count === 0) throw new AppError('INVALID_ARGUMENT', `There is an account named ${name} already.`);
    return id;
  }

  /** The account with this name, which is made if there is none. */
  async named(name: string): Promise<Account> {
    const found = await this.db.account.findUnique({ where: { name } });
    if (found) return found;
    await this.db.account.createMany({ data: { id: newId('acc'), name }, skipDuplicates: true });
    return this.named(name);
  }

  async setLimits(idOrName: string, changes: LimitChanges): Promise<void> {
    await this.db.account.update({ where: { id: (await this.find(idOrName)).id }, data: changes });
  }

  /** What signs the account's webhooks. With `rotate`, a new one takes its place. */
  async webhookSecret(idOrName: string, { rotate = false } = {}): Promise<string> {
    const { id, webhookSecret } = await this.find(idOrName);
    if (webhookSecret && !rotate) return webhookSecret;
    const data = { webhookSecret: `whsec_${randomBytes(32).toString('base64')}` };
    await this.db.account.updateMany({ where: { id, webhookSecret }, data });
    return this.webhookSecret(id);
  }
}
