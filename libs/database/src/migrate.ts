import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import pg from 'pg';

// Prisma's own table, so that `prisma migrate` can take over a database at any time.
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id                  varchar(36) PRIMARY KEY,
    checksum            varchar(64) NOT NULL,
    finished_at         timestamptz,
    migration_name      varchar(255) NOT NULL,
    logs                text,
    rolled_back_at      timestamptz,
    started_at          timestamptz NOT NULL DEFAULT now(),
    applied_steps_count integer NOT NULL DEFAULT 0
  )`;

/**
 * Applies the migrations in `folder` that the database lacks, and returns their names. Safe to run twice at once.
 * `prisma migrate deploy` would do, but it downloads a native engine from outside npm.
 */
export async function migrate(databaseUrl: string, folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isDirectory()).map((entry) => entry.name);

  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  // A lost connection fails the query too.
  await client.on('error', () => {}).connect();
  try {
    const applied: string[] = [];
    for (const name of names.toSorted()) {
      if (await apply(client, name, await readFile(join(folder, name, 'migration.sql'), 'utf8'))) applied.push(name);
    }
    return applied;
  } finally {
    // This also rolls back a migration that failed.
    await client.end();
  }
}

async function apply(client: pg.Client, name: string, sql: string): Promise<boolean> {
  const checksum = createHash('sha256').update(sql).digest('hex');
  await client.query(`BEGIN; SELECT pg_advisory_xact_lock(hashtext('renderhall migrations')); ${CREATE_HISTORY}`);
  const { rows } = await client.query<{ checksum: string }>(
    'SELECT checksum FROM _prisma_migrations WHERE migration_name = $1 AND finished_at IS NOT NULL',
    [name],
  );
  const [earlier] = rows;
  if (earlier && earlier.checksum !== checksum) {
    throw new Error(`Migration ${name} has changed since it was applied. Restore the file, or use a new database.`);
  }
  if (!earlier) {
    await client.query(sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, clock_timestamp(), 1)`,
      [randomUUID(), checksum, name],
    );
  }
  await client.query('COMMIT');
  return !earlier;
}
