// Checks docker-compose.yml, and the workflow that runs it.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { packageFolder } from './checkout.js';
import { composeServices, runTool } from './compose.js';

for (const [name, service] of Object.entries(composeServices())) {
  const published = service.ports?.map((/** @type {{ host_ip: string }} */ port) => port.host_ip);
  if (name !== 'https') {
    assert.deepEqual(published, name === 'api' ? ['127.0.0.1'] : undefined, `${name} publishes the wrong ports`);
  }
  assert.equal(service.user, '1000:1000', `${name} may run as root`);
  assert.ok(service.init, `${name} has no init process`);
  const origin = service.image ?? service.build.context;
  const isOurs = origin === resolve(packageFolder);
  assert.ok(isOurs || /[:#]v?\d+\.\d+/.test(origin), `${name} has no pinned image`);
  assert.ok(service.read_only || !isOurs, `${name} can write to its image`);
  assert.ok(service.mem_limit && service.pids_limit, `${name} has no limits`);
  assert.ok(service.healthcheck || service.restart === 'no', `${name} has no health check`);
}
runTool('actionlint', ['.github/workflows/compose.yml']);
console.log('docker-compose.yml and its workflow are valid.');
