import { readdir } from 'node:fs/promises';
import type { Config } from '@renderhall/config';
import type { Database } from '@renderhall/database';
import { Workers } from '@renderhall/jobs';
import { Redis } from 'ioredis';
import { bytes } from '../table.js';
import { migrationsFolder } from '../package-folder.js';
import { query } from '../stack/postgres.js';
import { Fault, type Check } from './check.js';

const LOW_DISK_BYTES = 2e9;

export function serverChecks({ databaseUrl, redisUrl, api }: Config, db: Database): Check[] {
  return [
    {
      name: 'postgres',
      fix: 'Start Postgres, or correct DATABASE_URL.',
      run: async () => String((await query(databaseUrl, 'SHOW server_version'))[0]?.server_version),
    },
    {
      name: 'migrations',
      needs: 'postgres',
      fix: 'Run "renderhall migrate".',
      async run() {
        const rows = await query(databaseUrl, 'SELECT migration_name FROM _prisma_migrations');
        const applied = rows.map((row) => String(row.migration_name));
        const known = (await readdir(migrationsFolder, { withFileTypes: true })).filter((entry) => entry.isDirectory());
        const missing = known.find(({ name }) => !applied.includes(name));
        if (missing) throw new Error(`${missing.name} has not been applied.`);
        if (applied.length === known.length) return 'up to date';
        throw new Fault('The database is from a later version of Renderhall.', 'Upgrade this machine too.');
      },
    },
    {
      name: 'valkey',
      fix: 'Start Valkey, or correct REDIS_URL.',
      async run() {
        const info = await infoOf(redisUrl);
        const field = (name: string) => new RegExp(`^${name}:(.*)`, 'm').exec(info)?.[1];
        const policy = field('maxmemory_policy') ?? 'noeviction';
        if (policy === 'noeviction') return field('valkey_version') ?? `Redis ${field('redis_version')}`;
        throw new Fault(`It evicts keys (${policy}), which breaks the queues.`, 'Set maxmemory-policy to noeviction.');
      },
    },
    {
      name: 'api',
      fix: 'Start the API. If it is running, RENDERHALL_PUBLIC_URL or the proxy is wrong, and links will not work.',
      async run() {
        const response = await fetch(`${api.publicUrl}/readyz`, { signal: AbortSignal.timeout(10_000) });
        if (response.ok) return `ready at ${api.publicUrl}`;
        const said = `${api.publicUrl}/readyz answered ${response.status}: ${(await response.text()).slice(0, 200)}`;
        throw response.status === 503 ? new Fault(said, 'Run this command on the API’s machine.') : new Error(said);
      },
    },
    {
      name: 'workers',
      needs: 'migrations',
      fix: 'Start a worker, or resume a drained one in the dashboard. Until then jobs only wait.',
      async run() {
        const workers = (await new Workers(db).list()).filter(({ isDraining }) => !isDraining);
        if (workers.length === 0) throw new Error('None is taking steps.');
        const full = workers.find(({ freeBytes }) => freeBytes < LOW_DISK_BYTES);
        if (!full) return `${workers.length} taking steps`;
        const fix = 'Free some, or point RENDERHALL_SCRATCH at a larger disk.';
        throw new Fault(`${full.name} has ${bytes(full.freeBytes)} of scratch space.`, fix, 'warning');
      },
    },
  ];
}

async function infoOf(url: string): Promise<string> {
  const valkey = new Redis(url, { retryStrategy: null, commandTimeout: 10_000 });
  let cause: unknown;
  // A command fails only with "Connection is closed". The reason comes as an event.
  valkey.on('error', (error) => (cause ??= error));
  return valkey
    .info()
    .catch((error: unknown) => Promise.reject(cause ?? error))
    .finally(() => valkey.disconnect());
}
