import { program } from 'commander';
import { mkdir, mkdtempDisposable, readFile, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { migrationsFolder } from '../../apps/cli/src/package-folder.js';
import { Home } from '../../apps/cli/src/stack/home.js';
import { postgres } from '../../apps/cli/src/stack/postgres.js';
import { Secrets } from '../../apps/cli/src/stack/secrets.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { diffSchemas } from './schema-diff.js';

/** The schema as the migrations leave it. The next migration is its difference from prisma/schema.prisma. */
const snapshot = join(migrationsFolder, 'migrated.prisma');

async function diffOnThrowawayPostgres(from: string, to: string) {
  await using folder = await mkdtempDisposable(join(tmpdir(), 'renderhall-'));
  const home = new Home(folder.path);
  await using supervisor = await Supervisor.claim(home);
  const server = await postgres(home, new Secrets(home.subfolder('secrets')));
  await supervisor.start([server]);
  return await diffSchemas(server.settings.DATABASE_URL!, from, to);
}

async function write(name: string) {
  if (!/^\w+$/.test(name)) program.error('Give a name such as add_webhooks.');
  const schema = await readFile(join(migrationsFolder, '../schema.prisma'), 'utf8');
  const sql = await diffOnThrowawayPostgres(await readFile(snapshot, 'utf8'), schema);
  if (!sql) return console.log('The migrations already match the schema.');

  const timestamp = new Date().toISOString().replaceAll(/\D/g, '').slice(0, 14);
  const folder = join(migrationsFolder, `${timestamp}_${name}`);
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'migration.sql'), sql);
  await writeFile(snapshot, schema);
  console.log(`Wrote ${join(folder, 'migration.sql')}`);
}

await program
  .name('npm run migration --')
  .argument('<name>', 'what the new migration does, in snake_case')
  .action(write)
  .parseAsync();
