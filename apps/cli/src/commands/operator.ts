import { Accounts, Keys, LimitChanges, Name, Quotas, Spend, Turns } from '@renderhall/accounts';
import { Database, Prisma } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { z } from 'zod';
import { CliError } from '../exit.js';
import { serverConfig } from '../stack/server-settings.js';

function open() {
  const config = serverConfig();
  const db = new Database(config);
  const accounts = new Accounts(db, new Quotas(config, db, new Spend(db), new Turns(db)));
  return { accounts, keys: new Keys(db, accounts), Name, LimitChanges, [Symbol.asyncDispose]: () => db.$disconnect() };
}
export type Operator = ReturnType<typeof open>;

/** Runs an operator's command straight on the database, so it works while the API is down. */
export async function operate(command: (operator: Operator) => Promise<void>): Promise<void> {
  await using operator = open();
  await command(operator).catch((error: unknown) => {
    if (error instanceof AppError) throw new CliError('badInput', error.message);
    if (error instanceof z.ZodError) throw new CliError('badInput', z.prettifyError(error));
    if (!(error instanceof Prisma.PrismaClientKnownRequestError)) throw error;
    throw new CliError('noServer', `The database did not answer (${error.code}). "renderhall doctor" says why.`);
  });
}
