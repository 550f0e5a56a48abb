import type { FilesClient } from '@renderhall/mcp-files';
import { spawn } from 'node:child_process';
import { closeSync, openSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { connectToServer } from '../client/connection.js';
import { CliError } from '../exit.js';
import { packageFolder } from '../package-folder.js';
import { Home } from './home.js';

/** A first start may have to install the toolchain. */
const START_WITHIN_MS = 15 * 60_000;

/** Connects to the local stack, which it starts if need be. The stack outlives this process, and so do its jobs. */
export async function joinStack(env = process.env): Promise<FilesClient> {
  const home = new Home(env.RENDERHALL_HOME);
  // A running stack has its own key, whatever this host's environment says.
  const tryToConnect = () => connectToServer({ ...env, RENDERHALL_API_KEY: '' }).catch(unlessMisconfigured);
  let client = await tryToConnect();
  if (client) return client;

  const logPath = join(home.subfolder('logs'), 'up.log');
  const log = openSync(logPath, 'a', 0o600);
  const logStart = statSync(logPath).size;
  const lastPort = URL.parse(home.readAddresses()?.url ?? '')?.port;
  const up = spawn(process.execPath, [join(packageFolder, 'bin/renderhall.js'), 'up'], {
    cwd: home.folder,
    env: { PORT: lastPort, ...env, RENDERHALL_HOME: home.folder },
    detached: true,
    stdio: ['ignore', log, log],
  });
  up.unref();
  closeSync(log);

  // If another bridge has claimed the home first, our `up` ends at once and theirs serves us both.
  const isStarting = () => (up.exitCode === null && up.signalCode === null) || home.owner() !== undefined;
  for (const giveUpAt = Date.now() + START_WITHIN_MS; Date.now() < giveUpAt && isStarting(); await sleep(250)) {
    if ((client = await tryToConnect())) return client;
  }
  const said = readFileSync(logPath).subarray(logStart).toString().trim().slice(-2000);
  throw new CliError('noServer', `The local stack did not start. The end of ${logPath}:\n${said}`);
}

function unlessMisconfigured(error: unknown): undefined {
  if (!(error instanceof CliError && error.exit === 'noServer')) throw error;
}
