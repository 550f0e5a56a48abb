import { expect, it } from '@jest/globals';
import { Database, isDatabaseDown, Locks, migrate } from '@renderhall/database';
import pg from 'pg';
import { migrationsFolder } from '../../apps/cli/src/package-folder.js';
import { query } from '../../apps/cli/src/stack/postgres.js';
import { poolOptions } from '../../libs/database/src/pool-options.js';
import { newDatabase, until } from '../support/index.js';
import { startProxy } from '../support/tcp-proxy.js';

const databaseUrl = await newDatabase();
await migrate(databaseUrl, migrationsFolder);
await query(databaseUrl, `ALTER DATABASE ${new URL(databaseUrl).pathname.slice(1)} SET TimeZone = 'Asia/Tokyo'`);

const WAITERS = `FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
const HOLDERS = `FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'`;

function open(Client, port = new URL(databaseUrl).port) {
  const client = new Client({ databaseUrl: Object.assign(new URL(databaseUrl), { port }).href });
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.onApplicationShutdown() });
}

it('writes and reads the same instants as Postgres, whatever the server’s time zone', async () => {
  await using db = open(Database);
  await db.consumedState.create({ data: { id: 'a', expiresAt: new Date(0) } });
  const read = await db.$queryRaw`SELECT "expiresAt" = 'epoch' AS same, 'epoch'::timestamptz FROM "ConsumedState"`;
  expect(read).toEqual([{ same: true, timestamptz: new Date(0) }]);
});

it('tells a Postgres that is away from a query that is wrong', async () => {
  let action = 'pass';
  const proxy = await startProxy(databaseUrl, () => action);
  await using db = open(Database, new URL(proxy.url).port);
  const verdictOf = (request) => request.then(() => 'answered', isDatabaseDown);
  const verdicts = () =>
    Promise.all([db.job.count(), db.$queryRaw`SELECT 1`, db.$transaction((tx) => tx.job.count())].map(verdictOf));

  expect(await verdictOf(db.$queryRaw`SELECT 1 / 0`)).toBe(false);
  expect(await verdictOf(db.job.findFirstOrThrow())).toBe(false);
  expect(await verdictOf(db.$queryRaw`SELECT pg_terminate_backend(pg_backend_pid())`)).toBe(true);
  action = 'cut';
  expect(await verdicts()).toEqual([true, true, true]);
  action = 'pass';
  expect(await verdicts()).toEqual(['answered', 'answered', 'answered']);
  action = 'hang';
  expect(await verdictOf(db.$transaction((tx) => tx.job.count(), { maxWait: 50 }))).toBe(true);
  proxy[Symbol.dispose]();
  expect(await verdicts()).toEqual([true, true, true]);
});

it('frees the locks of a process that freezes inside a transaction', async () => {
  const pool = new pg.Pool(poolOptions(databaseUrl, 100));
  const frozen = (await pool.connect()).on('error', () => {});
  await frozen.query('BEGIN; LOCK "Job"');
  expect(await query(databaseUrl, 'SELECT FROM "Job"')).toEqual([]);
  frozen.release(true);
  await pool.end();
});

it('gives a lock to one holder at a time, and tells one that has lost it', async () => {
  await using locks = open(Locks);
  const held = Promise.withResolvers();
  const first = locks.holding('a', (signal) => {
    held.resolve();
    return new Promise((resolve) => signal.addEventListener('abort', () => resolve(signal.reason.code)));
  });
  await held.promise;
  const second = locks.holding('a', async () => 'next');
  await until(async () => (await query(databaseUrl, `SELECT ${WAITERS}`)).length === 1);
  await query(databaseUrl, `SELECT pg_terminate_backend(pid) ${HOLDERS}`);
  expect([await first, await second]).toEqual(['DATABASE_UNAVAILABLE', 'next']);
});
