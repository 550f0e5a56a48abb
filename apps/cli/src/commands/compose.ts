import { Config } from '@renderhall/config';
import { join } from 'node:path';
import pRetry from 'p-retry';
import { GarageAdmin } from '../stack/garage-admin.js';
import { BUCKET, garageConfig, garageSettings } from '../stack/garage.js';
import { writePrivate } from '../stack/home.js';
import { prepareServers } from '../stack/local-stack.js';
import { postgresSettings } from '../stack/postgres.js';
import { Secrets } from '../stack/secrets.js';
import { valkeyConfig, valkeySettings } from '../stack/valkey.js';

// The one-shots of docker-compose.yml. Both run in the secrets volume, and name the servers as that file does.
const GARAGE_PORTS = { s3: 3900, rpc: 3901, admin: 3903 };

/** Runs before the servers: generates the credentials, and writes them in the form that each container reads. */
export function writeSecrets(folder = process.cwd()): void {
  const secrets = new Secrets(folder);
  const { RENDERHALL_SECRET, ...keys } = secrets.settings;
  const forWorkers = {
    RENDERHALL_SECRET,
    ...postgresSettings(secrets, 'postgres', 5432),
    ...valkeySettings(secrets, 'valkey', 6379),
    ...garageSettings(secrets, 's3', GARAGE_PORTS.s3),
  };
  const forApi = { ...forWorkers, ...keys, GARAGE_ADMIN_URL: `http://s3:${GARAGE_PORTS.admin}` };
  writeSettings(folder, forApi);
  writeSettings(join(folder, '../worker-secrets'), forWorkers);
  writePrivate(join(folder, 'valkey.conf'), valkeyConfig(secrets, '0.0.0.0', 6379));
  writePrivate(join(folder, 'garage.toml'), garageConfig(secrets, '0.0.0.0', GARAGE_PORTS));
}

/** Runs after the servers and before the apps: makes the bucket and migrates the database. */
export async function setUpServers(folder = process.cwd()): Promise<void> {
  const config = Config.fromEnvironment();
  const adminUrl = process.env.GARAGE_ADMIN_URL ?? '';
  await pRetry(() => new GarageAdmin(adminUrl, new Secrets(folder)).provide(BUCKET), { retries: 5 });
  await prepareServers(config);
}

function writeSettings(folder: string, settings: Record<string, string>): void {
  const lines = Object.entries(settings).map(([name, value]) => `${name}=${value}\n`);
  writePrivate(join(folder, 'settings.env'), lines.join(''));
}
