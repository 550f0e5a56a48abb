import { rmSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { packageFolder } from '../package-folder.js';
import type { Home } from './home.js';
import type { Program } from './supervised.js';

const commandOf = (app: string) => [
  process.execPath,
  // A transfer's buffers are freed when the young heap is collected. A small one is collected often, which saves 100 MB.
  '--max-semi-space-size=1',
  join(packageFolder, 'dist/apps', app, 'main.js'),
];

export function api(env: NodeJS.ProcessEnv, origin: string): Program {
  async function probe() {
    const response = await fetch(`${origin}/readyz`, { signal: AbortSignal.timeout(10_000) });
    const body = await response.text();
    if (!response.ok) throw new Error(`/readyz answered ${response.status}: ${body}`);
  }
  return { name: 'api', command: commandOf('api'), cwd: packageFolder, env, probe };
}

export function worker(env: NodeJS.ProcessEnv, home: Home, number: number): Program {
  const name = `worker-${number}`;
  const scratch = home.subfolder('scratch', name);
  const alive = join(scratch, 'alive');
  rmSync(alive, { force: true });
  return {
    name,
    command: commandOf('worker'),
    cwd: packageFolder,
    env: { ...env, RENDERHALL_SCRATCH: scratch, RENDERHALL_API_KEY: undefined, RENDERHALL_OPERATOR_KEY: undefined },
    probe: () => access(alive),
  };
}
