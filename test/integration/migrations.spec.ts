import { expect, it } from '@jest/globals';
import { Database, migrate, Prisma } from '@renderhall/database';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrationsFolder } from '../../apps/cli/src/package-folder.js';
import { query } from '../../apps/cli/src/stack/postgres.js';
import { diffSchemas } from '../../prisma/tools/schema-diff.js';
import { newDatabase, tempFolder } from '../support/index.js';

const MIGRATIONS = readdirSync(migrationsFolder).filter((name) => /^\d/.test(name));
const STRUCTURE = `
  SELECT * FROM (
    SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, column_default) AS line
      FROM information_schema.columns WHERE table_schema = 'public'
    UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION SELECT concat_ws(' ', conrelid::regclass, pg_get_constraintdef(oid))
      FROM pg_constraint WHERE connamespace = 'public'::regnamespace
    UNION SELECT concat_ws(' ', enumtypid::regtype, enumlabel) FROM pg_enum
  ) WHERE line NOT LIKE '%_prisma_migrations%' ORDER BY line`;

function writeMigrations(migrations: Record<string, string>, folder = tempFolder()) {
  for (const [name, sql] of Object.entries(migrations)) {
    mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, 'migration.sql'), sql);
  }
  return folder;
}

it('builds the database that schema.prisma describes (if not: npm run migration)', async () => {
  const [migrated, described] = [await newDatabase(), await newDatabase()];
  await migrate(migrated, migrationsFolder);
  const schema = readFileSync(join(migrationsFolder, '../schema.prisma'), 'utf8');
  await query(described, (await diffSchemas(described, undefined, schema))!);

  const expected = await query(described, STRUCTURE);
  expect(expected).toContainEqual({ line: 'Job id text NO' });
  expect(await query(migrated, STRUCTURE)).toEqual(expected);
});

it('applies each migration once when several processes start together', async () => {
  const url = await newDatabase();
  const applied = await Promise.all([1, 2, 3].map(() => migrate(url, migrationsFolder)));
  expect(applied.flat().toSorted()).toEqual(MIGRATIONS);
});

it('keeps everything in a database that only the first migration has made', async () => {
  const url = await newDatabase();
  await migrate(
    url,
    writeMigrations({ '0_init': readFileSync(join(migrationsFolder, '0_init/migration.sql'), 'utf8') }),
  );
  const tables = await query(url, `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename !~ '^_'`);
  const contents = () =>
    Promise.all(tables.map(({ tablename }) => query(url, `SELECT * FROM "${String(tablename)}" ORDER BY 1`)));
  await query(
    url,
    `INSERT INTO "Account" (id, name) VALUES ('acc', 'default');
     INSERT INTO "ApiKey" (id, "accountId", name, hash) VALUES ('key', 'acc', 'first', 'hash');
     INSERT INTO "Asset" (id, "accountId", state, name, "mimeType", size, sha256, "objectKey")
       VALUES ('ast', 'acc', 'ready', 'a.mp4', 'video/mp4', 5, 'sha', 'outputs/a');
     INSERT INTO "Upload" (id, "accountId", size, "expiresAt") VALUES ('upl', 'acc', 5, now());
     INSERT INTO "ConsumedState" VALUES ('state', now());
     INSERT INTO "Job" (id, "accountId", tool, request, state, "rootStepId", "updatedAt")
       VALUES ('done', 'acc', 'render', '{}', 'succeeded', 'finish', now()), ('next', 'acc', 'render', '{}', 'queued', 'plan', now());
     INSERT INTO "JobInput" VALUES ('next', 'ast');
     INSERT INTO "JobOutput" VALUES ('done', 0, 'ast', true);
     INSERT INTO "Step" (id, "jobId", "accountId", kind, queue, priority, spec, work, state)
       VALUES ('finish', 'done', 'acc', 'finish', 'encode', 1, '{}', 1, 'done'), ('plan', 'next', 'acc', 'plan', 'quick', 1, '{}', 0, 'waiting');
     INSERT INTO "CacheEntry" (hash, "accountId", sources, size, result, "madeBy", "usedBy")
       VALUES ('hash', 'acc', '{sha}', 5, '{}', 'done', 'done')`,
  );
  const before = await contents();
  expect(tables.filter((_, index) => before[index].length === 0)).toEqual([]);

  expect(await migrate(url, migrationsFolder)).toEqual(MIGRATIONS.slice(1));
  expect(await contents()).toMatchObject(before);
  const db = new Database({ databaseUrl: url });
  const models = Object.values(Prisma.ModelName).map((name) => db[name[0].toLowerCase() + name.slice(1)]);
  const rows = await Promise.all(models.map((model) => model.findMany())).finally(() => db.$disconnect());
  expect(rows.flat()).toHaveLength(before.flat().length);
  expect(await query(url, 'SELECT "monthlyCapUsd"::float AS cap FROM "Account"')).toEqual([{ cap: 0 }]);
});

it('rolls a failed migration back whole, and goes on from there once it is fixed', async () => {
  const url = await newDatabase();
  const folder = writeMigrations({ '1_a': 'CREATE TABLE a ()', '2_b': 'CREATE TABLE b (); SELECT 1 / 0' });
  await expect(migrate(url, folder)).rejects.toThrow('division by zero');
  expect(await migrate(url, writeMigrations({ '2_b': 'CREATE TABLE b ()' }, folder))).toEqual(['2_b']);
});

it('refuses a migration that changed after it was applied', async () => {
  const url = await newDatabase();
  await migrate(url, writeMigrations({ '1_a': 'CREATE TABLE a ()' }));
  await expect(migrate(url, writeMigrations({ '1_a': 'CREATE TABLE b ()' }))).rejects.toThrow('1_a has changed');
});
