// Checks docker-compose.yml with Compose itself, which needs no Docker engine for that.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageFolder } from './checkout.js';
import { installEnvironment } from './toolchain.js';

const prefix = installEnvironment('compose', 'channels: [conda-forge, nodefaults]\ndependencies: [docker-compose]\n');
const args = ['--env-file', '/dev/null', 'config', '--format', 'json'];
const json = execFileSync(join(prefix, 'bin/docker-compose'), args, { cwd: packageFolder, env: {}, encoding: 'utf8' });

for (const [name, service] of Object.entries(JSON.parse(json).services)) {
  const published = service.ports?.map((/** @type {{ host_ip: string }} */ port) => port.host_ip);
  assert.deepEqual(published, name === 'api' ? ['127.0.0.1'] : undefined, `${name} publishes the wrong ports`);
  assert.equal(service.user, '1000:1000', `${name} may run as root`);
  assert.ok(service.init, `${name} has no init process`);
  assert.ok(service.healthcheck || service.restart === 'no', `${name} has no health check`);
}
console.log('docker-compose.yml is valid.');
