import { hashKey } from '@renderhall/accounts';
import { newId } from '@renderhall/database';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Home } from '../../apps/cli/src/stack/home.js';
import { startStack } from '../../apps/cli/src/stack/local-stack.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { tempFolder } from './folders.js';
import { clientsFor, newBucket, newDatabase, type Settings } from './servers.js';

/** The API and worker that all of test/e2e shares. Leave their processes alone, and call `stop` in `afterAll`. */
export function sharedStack() {
  const { home, settings } = JSON.parse(process.env.TEST_STACK!);
  return viewOf(home, settings);
}
export type Stack = ReturnType<typeof viewOf>;

/**
 * An API, workers and a Valkey for one spec, with a database and a bucket of their own.
 * To have a Postgres or Garage that it may kill too, it sets DATABASE_URL, or S3_ENDPOINT and S3_ACCESS_KEY_ID, to ''.
 */
export async function startPrivateStack({ workers = 1, settings = {} as Settings } = {}) {
  const supervisor = await Supervisor.claim(new Home(tempFolder('stack')));
  const started = await startStack(supervisor, {
    HOME: process.env.HOME,
    PORT: `${await freePort()}`,
    RENDERHALL_WORKERS: `${workers}`,
    DATABASE_URL: await newDatabase(),
    ...(await newBucket()),
    ...settings,
  }).catch(async (error) => {
    await supervisor[Symbol.asyncDispose]();
    throw error;
  });
  const view = viewOf(supervisor.home.folder, started.settings as Settings);

  async function stop() {
    await view.stop();
    await supervisor[Symbol.asyncDispose]();
  }
  return {
    ...view,
    /** `api`, `worker-1`… or `valkey`. One that dies of a `signal` comes back by itself; after `stop` it does not. */
    process: (name: string) => supervisor.process(name),
    /** Stops a process if it is running, starts it, and waits until it is ready. */
    async restart(name: string, signal?: NodeJS.Signals) {
      const member = supervisor.process(name);
      await member.stop(signal);
      member.start();
      await supervisor.untilReady(member);
    },
    stop,
    [Symbol.asyncDispose]: stop,
  };
}
export type PrivateStack = Awaited<ReturnType<typeof startPrivateStack>>;

function viewOf(home: string, settings: Settings) {
  const { close, ...clients } = clientsFor(settings);
  const origin = `http://127.0.0.1:${settings.PORT}`;
  const url = `${origin}/mcp`;
  return {
    ...clients,
    home,
    origin,
    url,
    apiKey: settings.RENDERHALL_API_KEY,
    operatorKey: settings.RENDERHALL_OPERATOR_KEY,
    logs: (name: string) => readFileSync(join(home, 'logs', `${name}.log`), 'utf8'),
    /** Another account, with nothing in it and nothing cached. */
    async newAccount() {
      const [accountId, apiKey] = [newId('acc'), `rh_${randomBytes(24).toString('hex')}`];
      const key = { id: newId('key'), name: 'test', hash: hashKey(apiKey) };
      await clients.database.account.create({ data: { id: accountId, name: accountId, keys: { create: key } } });
      return { accountId, url, apiKey };
    },
    stop: close,
  };
}
