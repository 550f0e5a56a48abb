import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import getPort from 'get-port';
import { until } from '../support/until.js';

const root = mkdtempSync(join(tmpdir(), 'renderhall-package-'));
process.once('exit', () => rmSync(root, { recursive: true, force: true }));

export function folder(name: string): string {
  mkdirSync(join(root, name));
  return join(root, name);
}

const isOurs = (bin: string) => bin.includes('node_modules') || bin === dirname(process.execPath);
const inherited = Object.entries(process.env).filter(([name]) => !/^(npm_|RENDERHALL_|NODE$)/.test(name));

/** What a user's shell has: none of the toolchain's programs, the checkout's, or the settings that `npm run` adds. */
export const user = {
  ...Object.fromEntries(inherited),
  PATH: process.env.PATH.split(':')
    .filter((bin) => !isOurs(bin))
    .join(':'),
  XDG_CACHE_HOME: folder('cache'),
  PORT: `${await getPort()}`,
};
export const origin = `http://127.0.0.1:${user.PORT}`;

export const run = (cwd: string, [program, ...args]: string[], env: NodeJS.ProcessEnv = user) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] }).trim();

export const install = (cwd: string, ...packages: string[]) =>
  run(cwd, ['npm', 'install', '--prefix', cwd, '--ignore-scripts', '--no-audit', '--loglevel=error', ...packages]);

/** Starts a server, and waits until it is ready. */
export async function serve(cwd: string, [program, ...args]: string[], env, isReady: () => Promise<unknown>) {
  const child = spawn(program, args, { cwd, env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  await until(() => child.exitCode !== null || isReady(), 1800_000);
  if (child.exitCode !== null) throw new Error(`${program} ended with ${child.exitCode}.`);
  return { [Symbol.asyncDispose]: () => (child.kill(), exited) };
}
