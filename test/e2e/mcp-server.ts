import { afterAll, beforeAll } from '@jest/globals';
import { api } from '../../apps/cli/src/stack/apps.js';
import { Home } from '../../apps/cli/src/stack/home.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { startPrivateStack, tempFolder } from '../support/index.js';
import { caller } from './mcp-wire.js';

/** A stack for one spec file, whose accounts make hand-made requests. It is filled in before the first test. */
export function useServer(options) {
  const server = {};
  beforeAll(async () => {
    const stack = await startPrivateStack(options);
    Object.assign(server, stack, {
      first: caller(stack.url, stack.apiKey),
      sql: (query, values = []) => stack.database.$queryRawUnsafe(query, ...values),
      startReplica: (settings) => startReplica({ ...stack.settings, ...settings }),
      async newAccount() {
        const { accountId, apiKey } = await stack.newAccount();
        return { id: accountId, ...caller(stack.url, apiKey) };
      },
    });
  });
  afterAll(() => server.stop());
  return server;
}

/** Another API on the same servers. It waits only for /healthz, so that a test can start one that is not ready. */
async function startReplica(settings) {
  const PORT = `${await freePort()}`;
  const origin = `http://127.0.0.1:${PORT}`;
  const supervisor = await Supervisor.claim(new Home(tempFolder('replica')));
  await supervisor.start([{ ...api({ ...settings, PORT }, origin), probe: () => fetch(`${origin}/healthz`) }]);
  let stopped;
  return { origin, url: `${origin}/mcp`, [Symbol.asyncDispose]: () => (stopped ??= supervisor[Symbol.asyncDispose]()) };
}
