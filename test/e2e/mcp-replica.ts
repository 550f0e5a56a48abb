import { api } from '../../apps/cli/src/stack/apps.js';
import { Home } from '../../apps/cli/src/stack/home.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { tempFolder } from '../support/index.js';

/** Another API on the same servers. It waits only for /healthz, so that a test can start one that is not ready. */
export async function startReplica(settings) {
  const PORT = `${await freePort()}`;
  const origin = `http://127.0.0.1:${PORT}`;
  const supervisor = await Supervisor.claim(new Home(tempFolder('replica')));
  await supervisor.start([{ ...api({ ...settings, PORT }, origin), probe: () => fetch(`${origin}/healthz`) }]);
  let stopped;
  const stop = () => (stopped ??= supervisor[Symbol.asyncDispose]());
  return { origin, url: `${origin}/mcp`, process: supervisor.process('api'), stop, [Symbol.asyncDispose]: stop };
}
