import { mkdir, open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Config } from '@renderhall/config';
import { ObjectMissing, type ObjectStore } from '@renderhall/storage';
import pLimit from 'p-limit';
import pg from 'pg';
import { query } from '../stack/postgres.js';
import { hasSize, isIntact, TRANSFERS, type Archive, type Entry, type Manifest } from './archive.js';
import { runPostgresTool } from './postgres-tools.js';

/** Cached work that can be done again for nothing is left out, unless a job is counting on it. */
const OBJECTS = `
  SELECT "objectKey" AS key, size::float, sha256 FROM "Asset" WHERE "objectKey" IS NOT NULL
  UNION ALL SELECT "copyKey", "copySize"::float, NULL FROM "Asset" WHERE "copyKey" IS NOT NULL
  UNION ALL SELECT "objectKey", size::float, NULL FROM "CacheEntry" WHERE "objectKey" IS NOT NULL
    AND ("isPaid" OR "usedBy" IN (SELECT id FROM "Job" WHERE "finishedAt" IS NULL))`;

/** It is random, and is in every dump. */
const SERVICE_ID = 'SELECT id FROM _prisma_migrations ORDER BY finished_at LIMIT 1';

/** These describe the running service and its bucket, and would be false of another. */
const PASSING_TABLES = ['Worker', 'OperatorSession', 'BucketMark'];

/**
 * Brings the archive up to date while the service runs. Objects never change, so only new ones are fetched.
 * `lost` lists those that the database names and the bucket does not hold intact.
 */
export async function takeBackup(archive: Archive, config: Config, objects: ObjectStore) {
  const serviceId = String((await query(config.databaseUrl, SERVICE_ID))[0]?.id);
  archive.refuseIfForeign(serviceId);
  await mkdir(archive.folder, { recursive: true });
  const takenAt = new Date().toISOString();
  const dump = `database-${takenAt.replaceAll(/\D/g, '')}.dump`;
  const wanted = await dumpDatabase(config.databaseUrl, archive.path(dump));

  const isHeld = await pLimit(TRANSFERS).map(wanted, (entry) => fetchObject(entry, archive, objects));
  const manifest: Manifest = { serviceId, takenAt, dump, objects: wanted.filter((_, index) => isHeld[index]) };
  archive.writeSecrets(config.api);
  archive.commit(manifest);

  // An asset that was deleted while this ran is not lost.
  const stillNamed = new Set((await query(config.databaseUrl, OBJECTS)).map(({ key }) => key));
  return { manifest, lost: wanted.filter(({ key }, index) => !isHeld[index] && stillNamed.has(key)) };
}

/** Gives the objects that the dump names, as seen from the dump's own snapshot. */
async function dumpDatabase(databaseUrl: string, path: string): Promise<Entry[]> {
  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  // A lost connection fails the next query.
  await client.on('error', () => {}).connect();
  try {
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    const snapshot = (await client.query<{ id: string }>('SELECT pg_export_snapshot() AS id')).rows[0]!.id;
    const passing = PASSING_TABLES.map((table) => `--exclude-table-data="${table}"`);
    await runPostgresTool('pg_dump', databaseUrl, [
      '--format=custom',
      `--snapshot=${snapshot}`,
      `--file=${path}`,
      ...passing,
    ]);
    return (await client.query<Entry>(OBJECTS)).rows;
  } finally {
    await client.end();
  }
}

/** Says whether the archive now holds it. */
async function fetchObject(entry: Entry, archive: Archive, objects: ObjectStore): Promise<boolean> {
  const path = archive.path('objects', entry.key);
  if (await hasSize(path, entry.size)) return true;
  const draft = `${path}.new`;
  await mkdir(dirname(path), { recursive: true });
  await objects.getFile(entry.key, draft).catch((error: unknown) => {
    if (!(error instanceof ObjectMissing)) throw error;
  });
  if (!(await isIntact(draft, entry))) return rm(draft, { force: true }).then(() => false);
  // The manifest that names it must not reach the disk first.
  await using file = await open(draft);
  await file.sync();
  await rename(draft, path);
  return true;
}
