import { readFileSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { Accounts, Keys } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import { api, worker } from '../../apps/cli/src/stack/apps.js';
import { Home } from '../../apps/cli/src/stack/home.js';
import { prepareServers, startServers } from '../../apps/cli/src/stack/local-stack.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { Supervisor } from '../../apps/cli/src/stack/supervisor.js';
import { clientsFor } from '../support/servers.js';
import { startProxy } from '../support/tcp-proxy.js';

export const APIS = ['api-1', 'api-2'];
export const WORKERS = ['worker-1', 'worker-2', 'worker-3'];
/** Its scratch folder is a small disk of its own, in a mount namespace. */
export const ON_SMALL_DISK = 'worker-3';

export function childrenOf(pid): number[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean).map(Number);
  } catch {
    return [];
  }
}

/** Two API replicas and three workers on servers of their own, with a proxy before S3. What dies is started again. */
export async function startCluster(folder: string) {
  await using held = new AsyncDisposableStack();
  const supervisor = held.use(await Supervisor.claim(new Home(folder)));
  const servers = await startServers(supervisor, {});
  const storage = { isCut: (): boolean => false };
  const proxy = held.use(await startProxy(servers.S3_ENDPOINT, () => (storage.isCut() ? 'cut' : 'pass')));
  const direct = { ...servers, RENDERHALL_SECRET: 's'.repeat(32), RENDERHALL_CONCURRENCY: '1' };
  await prepareServers(Config.fromEnvironment(direct));
  const settings = { ...direct, S3_ENDPOINT: proxy.url };

  /** As the worker itself sees it. */
  const scratchOf = (name) => `/proc/${supervisor.process(name).pid}/root${supervisor.home.path('scratch', name)}`;
  const ports = [await freePort(), await freePort()];
  const origins = ports.map((port) => `http://127.0.0.1:${port}`);
  const apis = APIS.map((name, n) => ({ ...api({ ...settings, PORT: `${ports[n]}` }, origins[n]), name }));
  const workers = WORKERS.map((name, n) => {
    const program = worker(settings, supervisor.home, n + 1);
    const mounted = ['sh', '-c', 'mount -t tmpfs -o size=300m tmpfs "$RENDERHALL_SCRATCH" && exec "$@"', 'sh'];
    const wrapper = name === ON_SMALL_DISK ? ['unshare', '--map-root-user', '--mount', ...mounted] : [];
    return { ...program, wrapper, probe: () => access(`${scratchOf(name)}/alive`) };
  });
  await supervisor.start([...apis, ...workers]);

  const { close, ...clients } = clientsFor(direct);
  held.defer(close);
  /** The key of a new account. */
  async function newKey(name: string): Promise<string> {
    const accounts = new Accounts(clients.database, undefined);
    return (await new Keys(clients.database, accounts).create(await accounts.create(name), name)).key;
  }
  const running = held.move();
  return {
    ...clients,
    newKey,
    supervisor,
    origins,
    storage,
    scratchOf,
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
export type Cluster = Awaited<ReturnType<typeof startCluster>>;
