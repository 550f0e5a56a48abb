import { expect, it } from '@jest/globals';
import { migrate } from '@renderhall/database';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { migrationsFolder } from '../../apps/cli/src/package-folder.js';
import { query } from '../../apps/cli/src/stack/postgres.js';
import { diffSchemas } from '../../prisma/tools/schema-diff.js';
import { newDatabase, tempFolder } from '../support/index.js';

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
  expect(applied.flat().toSorted()).toEqual(readdirSync(migrationsFolder).filter((name) => /^\d/.test(name)));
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
