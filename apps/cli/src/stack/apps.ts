import { rmSync } from 'node:fs';
import { access } from 'node:fs/promises';
import { join } from 'node:path';
import { packageFolder } from '../package-folder.js';
import type { Home } from './home.js';
import type { Program } from './supervised.js';

const commandOf = (app: string) => [
  process.execPath,
  // A transfer's buffers are freed only by a collection. Small heaps are collected often, which saves over 100 MB.
  '--max-semi-space-size=1',
  '--heap-growing-percent=10',
  join(packageFolder, 'dist/apps', app, 'main.js'),
];

/** Makes glibc give freed buffers back to the system instead of keeping them. */
const ALLOCATOR = { MALLOC_ARENA_MAX: '1', MALLOC_MMAP_THRESHOLD_: '131072' };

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
