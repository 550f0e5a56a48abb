import type { Command } from 'commander';
import { table } from '../table.js';
import { CliError } from '../exit.js';
import { operate, print, printKey } from './accounts.js';

const day = (date: Date | null) => date?.toISOString().slice(0, 10) ?? '';

export function addKeys(program: Command): void {
  const group = program.command('keys').description('list, make and revoke API keys');

  group
    .command('list [account]', { isDefault: true })
    .description('show the keys of one account, or of all')
    .option('--json', 'print JSON')
    .action((account: string | undefined, flags: { json?: boolean }) =>
      operate(async ({ accounts, keys }) => {
        const names = new Map((await accounts.list()).map(({ id, name }) => [id, name]));
        const listed = (await keys.list(account)).map((key) => ({ ...key, account: names.get(key.accountId) ?? '' }));
        const rows = listed.map((key) => [
          key.id,
          key.account,
          key.name,
          ...[key.createdAt, key.usedAt, key.revokedAt].map(day),
        ]);
        print(listed, table([['KEY', 'ACCOUNT', 'NAME', 'MADE', 'LAST USED', 'REVOKED'], ...rows]), flags);
      }),
    );

  group
    .command('create <account>')
    .description('make another key for an account, and print it')
    .option('--name <name>', 'what it is for', 'unnamed')
    .option('--json', 'print JSON')
    .action((account: string, flags: { name: string; json?: boolean }) =>
      operate(async ({ keys, Name }) => printKey(await keys.create(account, Name.parse(flags.name)), flags)),
    );

  group
    .command('revoke <id>')
    .description('end a key for good')
    .action((id: string) =>
      operate(async ({ keys }) => {
        if (!id.startsWith('key_')) throw new CliError('badInput', 'Give the key’s id, which "renderhall keys" shows.');
        await keys.revoke(id);
        console.error('Revoked. Every replica refuses it within a second.');
      }),
    );
}
