import type { Config } from '@renderhall/config';
import { Database, migrate, Prisma } from '@renderhall/database';
import type { ObjectStore } from '@renderhall/storage';
import pLimit from 'p-limit';
import { CliError } from '../exit.js';
import { migrationsFolder } from '../package-folder.js';
import { query } from '../stack/postgres.js';
import { isIntact, TRANSFERS, type Archive, type Manifest } from './archive.js';
import { runPostgresTool } from './postgres-tools.js';

const EMPTY_IT = 'DROP SCHEMA public CASCADE; CREATE SCHEMA public';
const OUR_TABLES = new Set<unknown>([...Object.values(Prisma.ModelName), '_prisma_migrations']);

/** Fills a new service from the archive. Objects go first, so a restore that is cut short can simply be run again. */
export async function restoreBackup(archive: Archive, manifest: Manifest, config: Config, objects: ObjectStore) {
  const { databaseUrl } = config;
  await refuseIfUsed(databaseUrl);
  await pLimit(TRANSFERS).map(manifest.objects, async (entry) => {
    if ((await objects.head(entry.key))?.size === entry.size) return;
    const path = archive.path('objects', entry.key);
    if (!(await isIntact(path, entry))) {
      throw new CliError('failed', `${path} is missing or damaged. Put it back from another copy of the backup.`);
    }
    await objects.putFile(entry.key, path);
  });

  await refuseIfUsed(databaseUrl);
  await query(databaseUrl, EMPTY_IT);
  await runPostgresTool('pg_restore', databaseUrl, ['--single-transaction', archive.path(manifest.dump)]);
  const db = new Database(config);
  try {
    await migrate(databaseUrl, migrationsFolder);
    await settle(db, manifest);
  } catch (error) {
    await query(databaseUrl, EMPTY_IT);
    throw error;
  } finally {
    await db.$disconnect();
  }
}

/** A service that has only been started has tables and its first key, and nothing to lose. */
async function refuseIfUsed(databaseUrl: string): Promise<void> {
  const tables = await query(databaseUrl, `SELECT tablename FROM pg_tables WHERE schemaname = 'public'`);
  const content = `SELECT FROM "Asset" UNION ALL SELECT FROM "Job" UNION ALL SELECT FROM "Account" WHERE name <> 'default' LIMIT 1`;
  const isOurs = tables.every(({ tablename }) => OUR_TABLES.has(tablename));
  if (tables.length === 0 || (isOurs && (await query(databaseUrl, content)).length === 0)) return;
  throw new CliError('failed', 'The database is in use, so nothing was restored. Restore into a new home or database.');
}

/** Drops the rows whose bytes the backup does not hold, and keeps unfinished jobs from paying twice. */
function settle(db: Database, { objects }: Manifest): Promise<void> {
  const held = Prisma.sql`(SELECT unnest(${objects.map(({ key }) => key)}::text[]))`;
  const notHeld = (column: string) => {
    const name = Prisma.raw(`"${column}"`);
    return Prisma.sql`${name} IS NOT NULL AND NOT EXISTS (SELECT FROM ${held} held (key) WHERE key = ${name})`;
  };
  return db.$transaction(async (tx) => {
    await tx.upload.deleteMany();
    await tx.$executeRaw`DELETE FROM "Asset" WHERE state = 'uploading' OR ${notHeld('objectKey')}`;
    await tx.$executeRaw`UPDATE "Asset" SET "copyKey" = NULL, "copySize" = NULL, media = NULL WHERE ${notHeld('copyKey')}`;
    await tx.$executeRaw`DELETE FROM "CacheEntry" WHERE ${notHeld('objectKey')}`;
    await tx.job.updateMany({ where: { finishedAt: null }, data: { isRestored: true } });
  });
}
