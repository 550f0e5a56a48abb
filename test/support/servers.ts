import { Config } from '@renderhall/config';
import { Database, migrate } from '@renderhall/database';
import { ObjectStore } from '@renderhall/storage';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { migrationsFolder } from '../../apps/cli/src/package-folder.js';
import { GarageAdmin } from '../../apps/cli/src/stack/garage-admin.js';
import { Home } from '../../apps/cli/src/stack/home.js';
import { startServers } from '../../apps/cli/src/stack/local-stack.js';
import { query } from '../../apps/cli/src/stack/postgres.js';
import { Secrets } from '../../apps/cli/src/stack/secrets.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { tempFolder } from './folders.js';

export type Settings = Record<string, string>;

const sharedServers = (): Settings => JSON.parse(process.env.TEST_SERVERS!);
const uniqueName = () => `test${randomBytes(6).toString('hex')}`;

/** The URL of a new database, with no tables, on the run's Postgres. */
export async function newDatabase(): Promise<string> {
  const { DATABASE_URL } = sharedServers();
  const name = uniqueName();
  await query(DATABASE_URL, `CREATE DATABASE ${name}`);
  return new URL(name, DATABASE_URL).href;
}

/** The S3 settings of a new bucket on the run's Garage. */
export async function newBucket(): Promise<Settings> {
  const { GARAGE_ADMIN_URL, S3_ENDPOINT, S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY } = sharedServers();
  const S3_BUCKET = uniqueName();
  const secrets = new Secrets(join(process.env.TEST_FOLDER!, 'servers/secrets'));
  await new GarageAdmin(GARAGE_ADMIN_URL, secrets).provide(S3_BUCKET);
  return { S3_ENDPOINT, S3_BUCKET, S3_ACCESS_KEY_ID, S3_SECRET_ACCESS_KEY };
}

/** Our own clients for the servers that `settings` name. They connect when first used. */
export function clientsFor(settings: Settings) {
  const config = Config.fromEnvironment(settings);
  const [database, objects] = [new Database(config), new ObjectStore(config)];
  async function close() {
    objects.onApplicationShutdown();
    await database.$disconnect();
  }
  return { settings, config, database, objects, close };
}

/** For integration specs: a migrated database, a bucket and a Valkey that no other spec uses. */
export async function startServices(extra: Settings = {}) {
  const supervisor = await Supervisor.claim(new Home(tempFolder('services')));
  const given = { DATABASE_URL: await newDatabase(), ...(await newBucket()), RENDERHALL_SECRET: 's'.repeat(32) };
  await migrate(given.DATABASE_URL, migrationsFolder);
  const { close, ...clients } = clientsFor({ ...given, ...(await startServers(supervisor, given)), ...extra });
  async function stop() {
    await close();
    await supervisor[Symbol.asyncDispose]();
  }
  return { ...clients, stop, [Symbol.asyncDispose]: stop };
}
export type Services = Awaited<ReturnType<typeof startServices>>;
