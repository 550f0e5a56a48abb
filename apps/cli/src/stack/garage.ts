import { spawnSync } from 'node:child_process';
import { CliError } from '../exit.js';
import { GarageAdmin } from './garage-admin.js';
import { writePrivate, type Home } from './home.js';
import { freePort, LOOPBACK } from './ports.js';
import type { Secrets } from './secrets.js';
import type { Server } from './server.js';

export const BUCKET = 'renderhall';
type Ports = { s3: number; rpc: number; admin: number };

export function garageSettings(secrets: Secrets, host: string, port: number) {
  return {
    S3_ENDPOINT: `http://${host}:${port}`,
    S3_REGION: 'us-east-1',
    S3_BUCKET: BUCKET,
    S3_ACCESS_KEY_ID: secrets.get('s3-key-id'),
    S3_SECRET_ACCESS_KEY: secrets.get('s3-key-secret'),
  };
}

/** Data goes under the working folder. Large blocks and no compression suit media, and double the speed. */
export function garageConfig(secrets: Secrets, bind: string, ports: Ports): string {
  return `metadata_dir = "meta"
data_dir = "data"
db_engine = "sqlite"
replication_factor = 1
metadata_fsync = true
data_fsync = true
block_size = "8M"
compression_level = "none"
rpc_bind_addr = "${LOOPBACK}:${ports.rpc}"
rpc_public_addr = "${LOOPBACK}:${ports.rpc}"
rpc_secret = "${secrets.get('s3-rpc-secret')}"

[s3_api]
s3_region = "us-east-1"
api_bind_addr = "${bind}:${ports.s3}"

[admin]
api_bind_addr = "${bind}:${ports.admin}"
admin_token = "${secrets.get('s3-admin-token')}"
metrics_require_token = true
`;
}

export async function garage(home: Home, secrets: Secrets): Promise<Server> {
  if (spawnSync('garage', ['--version']).error) {
    throw new CliError(
      'failed',
      'conda-forge has no Garage for this machine. Put one from https://garagehq.deuxfleurs.fr/download/ on PATH, ' +
        'or give the S3 settings of another server.',
    );
  }
  const ports = { s3: await freePort(), rpc: await freePort(), admin: await freePort() };
  const config = home.path('run/garage.toml');
  writePrivate(config, garageConfig(secrets, LOOPBACK, ports));
  const adminUrl = `http://${LOOPBACK}:${ports.admin}`;
  return {
    name: 's3',
    command: ['garage', '--config', config, 'server'],
    cwd: home.subfolder('s3'),
    // By default it logs every request, signed links included.
    env: { RUST_LOG: 'warn', NO_COLOR: '1' },
    probe: () => new GarageAdmin(adminUrl, secrets).provide(BUCKET),
    settings: { ...garageSettings(secrets, LOOPBACK, ports.s3), GARAGE_ADMIN_URL: adminUrl },
  };
}
