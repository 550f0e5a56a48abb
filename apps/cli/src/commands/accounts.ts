import type { AccountSummary, LimitChanges } from '@renderhall/accounts';
import { InvalidArgumentError, type Command } from 'commander';
import { bytes, table } from '../table.js';
import { CliError } from '../exit.js';
import { decimal, wholeNumber } from './numbers.js';
import type { Operator } from './operator.js';

type Json = { json?: boolean };
type Limit = number | 'default';
type LimitFlags = { storedBytes?: Limit; waitingJobs?: Limit; requestsPerMinute?: Limit; monthlyCap?: number };

/** Nest and Prisma load only when one of these runs. */
export const operate = async (command: (operator: Operator) => Promise<void>) =>
  (await import('./operator.js')).operate(command);

export function print(value: unknown, lines: string[], { json }: Json): void {
  console.log(json ? JSON.stringify(value, null, 2) : lines.join('\n'));
}

export function addAccounts(program: Command): void {
  const group = program.command('accounts').description('list and make accounts, and set their limits');

  group
    .command('list', { isDefault: true })
    .description('show each account, with what it uses and its limits')
    .option('--json', 'print JSON')
    .action((flags: Json) => operate(async ({ accounts }) => printAccounts(await accounts.list(), flags)));

  withLimitFlags(group.command('create <name>').description('make an account, and print its first key')).action(
    (name: string, flags: Json & LimitFlags) =>
      operate(async ({ accounts, keys, Name, LimitChanges }) => {
        const accountId = await accounts.create(Name.parse(name), LimitChanges.parse(changesIn(flags)));
        printKey({ accountId, ...(await keys.create(accountId, 'first')) }, flags);
      }),
  );

  withLimitFlags(group.command('set <account>').description('change an account’s limits')).action(
    (account: string, flags: Json & LimitFlags) =>
      operate(async ({ accounts, LimitChanges }) => {
        const changes = LimitChanges.parse(changesIn(flags));
        if (Object.values(changes).every((value) => value === undefined)) {
          throw new CliError('badInput', 'Give a limit to set. "renderhall accounts set --help" lists them.');
        }
        const { id } = await accounts.find(account);
        await accounts.setLimits(id, changes);
        printAccounts(
          (await accounts.list()).filter((each) => each.id === id),
          flags,
        );
      }),
  );

  group
    .command('webhook-secret <account>')
    .description('print the secret that signs an account’s webhooks')
    .option('--rotate', 'replace it first')
    .action((account: string, flags: { rotate?: boolean }) =>
      operate(async ({ accounts }) => console.log(await accounts.webhookSecret(account, flags))),
    );
}

/** Only the key goes to standard output, so a script can capture it. */
export function printKey(made: { id: string; key: string; accountId?: string }, flags: Json): void {
  console.error(`Made the key ${made.id}. It is shown only this once.`);
  print(made, [made.key], flags);
}

function printAccounts(accounts: AccountSummary[], flags: Json): void {
  const rows = accounts.map(({ name, usage, limits, ownLimits }) => [
    name,
    bytes(usage.storedBytes) + (limits.maxStoredBytes === null ? '' : ` of ${bytes(limits.maxStoredBytes)}`),
    `${usage.waitingJobs} of ${limits.maxWaitingJobs}`,
    `${limits.maxRequestsPerMinute}`,
    `$${usage.spentUsd.toFixed(2)} of $${ownLimits.monthlyCapUsd}`,
  ]);
  print(
    accounts,
    table([['ACCOUNT', 'STORED', 'WAITING JOBS', 'REQUESTS A MINUTE', 'SPENT THIS MONTH'], ...rows]),
    flags,
  );
}

function withLimitFlags(command: Command): Command {
  const orDefault = (parse: (text: string) => number) => (text: string) => (text === 'default' ? text : parse(text));
  const count = orDefault(wholeNumber('a whole number, or "default"'));
  return command
    .option('--stored-bytes <size>', 'such as 500GB, or "default" for the server’s setting', orDefault(size))
    .option('--waiting-jobs <count>', 'unfinished jobs, or "default"', count)
    .option('--requests-per-minute <count>', 'MCP requests on each replica, or "default"', count)
    .option('--monthly-cap <usd>', 'what paid models may cost in a calendar month', decimal)
    .option('--json', 'print JSON');
}

function changesIn({ storedBytes, waitingJobs, requestsPerMinute, monthlyCap }: LimitFlags): LimitChanges {
  const own = (limit?: Limit) => (limit === 'default' ? null : limit);
  return {
    maxStoredBytes: own(storedBytes),
    maxWaitingJobs: own(waitingJobs),
    maxRequestsPerMinute: own(requestsPerMinute),
    monthlyCapUsd: monthlyCap,
  };
}

function size(text: string): number {
  const [, amount, prefix, binary] = /^(\d+(?:\.\d+)?) ?(?:([KMGT])(i)?)?B?$/i.exec(text) ?? [];
  if (!amount) throw new InvalidArgumentError('Give a size such as 500GB or 2TiB, or "default".');
  return Math.round(Number(amount) * (binary ? 1024 : 1000) ** (prefix ? 'KMGT'.indexOf(prefix.toUpperCase()) + 1 : 0));
}
