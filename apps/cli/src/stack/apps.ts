import { rmSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { packageFolder } from '../package-folder.js';
import type { Home } from './home.js';
import type { Program } from './supervised.js';

const commandOf = (app: string) => [
  process.execPath,
  // On a large machine V8 lets garbage grow to several times the live heap. The image has the same flags.
  '--max-semi-space-size=8',
  '--heap-growing-percent=20',
  join(packageFolder, 'dist/apps', app, 'main.js'),
];

/** Keeps glibc from holding freed buffers in an arena for each thread. */
const ALLOCATOR = { MALLOC_ARENA_MAX: '1' };

export function api(env: NodeJS.ProcessEnv, origin: string): Program {
  async function probe() {
    const response = await fetch(`${origin}/readyz`, { signal: AbortSignal.timeout(10_000) });
    const body = await response.text();
    if (!response.ok) throw new Error(`/readyz answered ${response.status}: ${body}`);
  }
  return { name: 'api', command: commandOf('api'), cwd: packageFolder, env: { ...ALLOCATOR, ...env }, probe };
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
    env: {
      ...ALLOCATOR,
      ...env,
      RENDERHALL_SCRATCH: scratch,
      RENDERHALL_API_KEY: undefined,
      RENDERHALL_OPERATOR_KEY: undefined,
    },
    probe: () => access(alive),
  };
}
