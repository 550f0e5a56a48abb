import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { packageFolder } from '../../apps/cli/src/package-folder.js';

/** Starts the built `renderhall`, with none of this shell's settings. */
export function startCli(args: string[], env: Record<string, string>, cwd?: string) {
  const command = [process.execPath, join(packageFolder, 'dist/apps/cli/main.js'), ...args];
  const child = spawn('setpriv', ['--pdeathsig', 'TERM', ...command], { cwd, env: { PATH: process.env.PATH, ...env } });
  const output = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (output.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (output.stderr += text));
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

export const runCli = (...parameters: Parameters<typeof startCli>) => startCli(...parameters).ended;
