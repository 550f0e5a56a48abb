import { execFile, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { chown, rename, rm } from 'node:fs/promises';
import { promisify } from 'node:util';
import pg from 'pg';
import type { Home } from './home.js';
import { freePort, LOOPBACK } from './ports.js';
import type { Secrets } from './secrets.js';
import type { Server } from './server.js';

const NOBODY = 65534;

export function postgresSettings(secrets: Secrets, host: string, port: number) {
  return { DATABASE_URL: `postgresql://renderhall:${secrets.get('postgres-password')}@${host}:${port}/postgres` };
}

export async function postgres(home: Home, secrets: Secrets): Promise<Server> {
  const data = home.path('postgres');
  const { wrapper, owner } = unprivileged();
  if (!existsSync(data)) {
    // Made beside its place and then moved, so that an interrupted first start leaves nothing half made.
    await rm(`${data}.new`, { recursive: true, force: true });
    const draft = home.subfolder('postgres.new');
    if (owner) await chown(draft, owner, owner);
    const [file, ...args] = [
      ...wrapper,
      'initdb',
      `--pgdata=${draft}`,
      '--username=renderhall',
      `--pwfile=${secrets.path('postgres-password')}`,
      '--auth=scram-sha-256',
      '--encoding=UTF8',
      '--no-locale',
      '--locale-provider=builtin',
      '--builtin-locale=C.UTF-8',
    ];
    await promisify(execFile)(file, args, { cwd: draft });
    await rename(draft, data);
  }
  // The home's lock shows that no server is running, but after a reboot this file may name another process.
  await rm(home.path('postgres/postmaster.pid'), { force: true });

  const port = await freePort();
  const settings = postgresSettings(secrets, LOOPBACK, port);
  const options = [`listen_addresses=${LOOPBACK}`, `port=${port}`, 'unix_socket_directories=', 'max_connections=300'];
  return {
    name: 'postgres',
    wrapper,
    command: ['postgres', '-D', data, ...options.map((option) => `--${option}`)],
    cwd: data,
    // On SIGTERM it would wait for every client to leave.
    stopSignal: 'SIGINT',
    probe: () => query(settings.DATABASE_URL, 'SELECT 1'),
    settings,
  };
}

export async function query(databaseUrl: string, sql: string): Promise<Record<string, unknown>[]> {
  const client = new pg.Client({ connectionString: databaseUrl, connectionTimeoutMillis: 10_000 });
  // A dropped connection fails the query too, and unheard it would end the process.
  await client.on('error', () => {}).connect();
  return client
    .query(sql)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

/** Postgres refuses to run as root. */
function unprivileged(): { wrapper: string[]; owner?: number } {
  if (process.getuid?.() !== 0) return { wrapper: [] };
  const namespace = ['--user', `--map-user=${NOBODY}`, `--map-group=${NOBODY}`];
  if (spawnSync('unshare', [...namespace, 'true']).status === 0) return { wrapper: ['unshare', ...namespace] };

  // Containers often forbid user namespaces. There it runs as nobody, still able to reach a home under /root.
  const user = [`--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
  const access = ['--securebits=+no_setuid_fixup', '--inh-caps=+dac_override', '--ambient-caps=+dac_override'];
  return { wrapper: ['setpriv', ...user, ...access], owner: NOBODY };
}
