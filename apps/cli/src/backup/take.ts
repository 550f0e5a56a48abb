import { existsSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Config } from '@renderhall/config';
import { ObjectMissing, type ObjectStore } from '@renderhall/storage';
import pLimit from 'p-limit';
import pg from 'pg';
import { writePrivate } from '../stack/home.js';
import { query } from '../stack/postgres.js';
import { isIntact, runPostgresTool, TRANSFERS, type Archive, type Entry, type Manifest } from './archive.js';

/** Cached work that can be done again for nothing is left out, unless a job is counting on it. */
const OBJECTS = `
  SELECT "objectKey" AS key, size::float, sha256 FROM "Asset" WHERE "objectKey" IS NOT NULL
  UNION ALL SELECT "copyKey", "copySize"::float, NULL FROM "Asset" WHERE "copyKey" IS NOT NULL
  UNION ALL SELECT "objectKey", size::float, NULL FROM "CacheEntry" WHERE "objectKey" IS NOT NULL
    AND ("isPaid" OR "usedBy" IN (SELECT id FROM "Job" WHERE "finishedAt" IS NULL))`;

/** These describe the running service and its bucket, and would be false of another. */
const PASSING_TABLES = ['Worker', 'OperatorSession', 'BucketMark'];

/**
 * Brings the archive up to date while the service runs. Objects never change, so only new ones are fetched.
 * `lost` lists those that the database names and the bucket does not hold intact.
 */
export async function takeBackup(archive: Archive, config: Config, objects: ObjectStore) {
  await mkdir(archive.folder, { recursive: true });
  const before = archive.readManifest();
  const takenAt = new Date().toISOString();
  const dump = `database-${takenAt.replaceAll(/\D/g, '')}.dump`;
  const wanted = await dumpDatabase(config.databaseUrl, archive.path(dump));

  const isHeld = await pLimit(TRANSFERS).map(wanted, (entry) => fetchObject(entry, archive, objects));
  const manifest: Manifest = { takenAt, dump, objects: wanted.filter((_, index) => isHeld[index]) };
  writePrivate(archive.path('secrets.env'), secretsOf(config));
  archive.writeManifest(manifest);

  const kept = new Set(manifest.objects.map(({ key }) => key));
  for (const { key } of before?.objects ?? [])
    if (!kept.has(key)) await rm(archive.path('objects', key), { force: true });
  if (before) await rm(archive.path(before.dump), { force: true });

  // An asset that was deleted while this ran is not lost.
  const stillNamed = new Set((await query(config.databaseUrl, OBJECTS)).map(({ key }) => key));
  return { manifest, lost: wanted.map(({ key }) => key).filter((key) => !kept.has(key) && stillNamed.has(key)) };
}

/** Gives the objects that the dump names, as seen from the dump's own snapshot. */
async function dumpDatabase(databaseUrl: string, path: string): Promise<Entry[]> {
  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  await client.connect();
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
  if (existsSync(path)) return true;
  const draft = `${path}.new`;
  await mkdir(dirname(path), { recursive: true });
  await objects.getFile(entry.key, draft).catch((error: unknown) => {
    if (!(error instanceof ObjectMissing)) throw error;
  });
  const isWhole = await isIntact(draft, entry);
  await (isWhole ? rename(draft, path) : rm(draft, { force: true }));
  return isWhole;
}

/** What clients and links depend on. The servers' own passwords are made afresh wherever it is restored. */
function secretsOf({ api }: Config): string {
  const secrets = {
    RENDERHALL_API_KEY: api.firstKey,
    RENDERHALL_OPERATOR_KEY: api.operatorKey,
    RENDERHALL_SECRET: api.secret,
  };
  // `docker run --env-file` would keep quotes, so a generated value has none.
  const quoted = (value: string) => (/^\w+$/.test(value) ? value : `'${value}'`);
  return Object.entries(secrets)
    .map(([name, value]) => (value ? `${name}=${quoted(value)}\n` : ''))
    .join('');
}
