import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { writePrivate, type Home } from './home.js';
import { freePort, LOOPBACK } from './ports.js';
import type { Secrets } from './secrets.js';
import type { Server } from './server.js';

export function valkeySettings(secrets: Secrets, host: string, port: number) {
  return { REDIS_URL: `redis://default:${secrets.get('valkey-password')}@${host}:${port}` };
}

/** BullMQ breaks if keys are evicted. Nothing is saved, because the queues are rebuilt from Postgres. */
export function valkeyConfig(secrets: Secrets, bind: string, port: number): string {
  return `bind ${bind}
port ${port}
requirepass ${secrets.get('valkey-password')}
maxmemory-policy noeviction
save ""
appendonly no
`;
}

export async function valkey(home: Home, secrets: Secrets): Promise<Server> {
  const [port, config] = [await freePort(), home.path('run/valkey.conf')];
  writePrivate(config, valkeyConfig(secrets, LOOPBACK, port));
  const env = { PATH: process.env.PATH, REDISCLI_AUTH: secrets.get('valkey-password') };
  return {
    name: 'valkey',
    command: ['valkey-server', config],
    cwd: home.path('run'),
    probe: () =>
      promisify(execFile)('valkey-cli', ['-e', '-h', LOOPBACK, '-p', `${port}`, 'ping'], { env, timeout: 5000 }),
    settings: valkeySettings(secrets, LOOPBACK, port),
  };
}
