import { afterAll, beforeAll } from '@jest/globals';
import { sharedStack, startPrivateStack } from '../support/index.js';
import { startReplica } from './mcp-replica.js';
import { caller } from './mcp-wire.js';

/** A stack for one spec file, whose accounts make hand-made requests. It is filled in before the first test. */
export const useServer = (options) => use(() => startPrivateStack(options));

/** The same on the stack that every spec shares. Other settings need only a replica. */
export const useSharedServer = () => use(sharedStack);

function use(start) {
  const server = {};
  beforeAll(async () => {
    const stack = await start();
    Object.assign(server, stack, {
      first: caller(stack.url, stack.apiKey),
      sql: (query, values = []) => stack.database.$queryRawUnsafe(query, ...values),
      startReplica: (settings) => startReplica({ ...stack.settings, ...settings }),
      async newAccount() {
        const { accountId, apiKey } = await stack.newAccount();
        return { id: accountId, apiKey, ...caller(stack.url, apiKey) };
      },
    });
  });
  afterAll(() => server.stop());
  return server;
}
