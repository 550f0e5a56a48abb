import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Home } from '../../../apps/cli/src/stack/home.js';
import { startServers } from '../../../apps/cli/src/stack/local-stack.js';
import { Supervisor } from '../../../apps/cli/src/stack/supervisor.js';
import { startPrivateStack } from '../stack.js';

// Specs run in other processes, so they learn of all this through the environment.
const running = new AsyncDisposableStack();

export async function startSharedServers() {
  if (process.env.TEST_SERVERS) return;
  const folder = mkdtempSync(join(tmpdir(), 'renderhall-test-'));
  process.env.TEST_FOLDER = folder;
  process.once('exit', () => {
    if (process.env.KEEP_TEST_FILES) console.error(`Logs and files are in ${folder}`);
    else rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  const supervisor = running.use(await Supervisor.claim(new Home(join(folder, 'servers'))));
  process.env.TEST_SERVERS = JSON.stringify(await startServers(supervisor, {}));
}

export async function startSharedStack() {
  const { home, settings } = running.use(await startPrivateStack());
  process.env.TEST_STACK = JSON.stringify({ home, settings });
}

export async function stopShared() {
  await running.disposeAsync();
}
