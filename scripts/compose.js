import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { packageFolder } from './checkout.js';
import { installEnvironment } from './toolchain.js';

const TOOLS = 'channels: [conda-forge, nodefaults]\ndependencies: [docker-compose, actionlint]\n';

/**
 * @param {'docker-compose' | 'actionlint'} tool
 * @param {string[]} args
 * @param {Record<string, string>} env
 */
export function runTool(tool, args, env = {}) {
  const program = join(installEnvironment('compose', TOOLS), 'bin', tool);
  return execFileSync(program, args, { cwd: packageFolder, env, encoding: 'utf8' });
}

/**
 * The services of docker-compose.yml as Compose itself reads them, which needs no Docker engine.
 * @param {Record<string, string>} env
 * @returns {Record<string, any>}
 */
export function composeServices(env = {}) {
  const args = ['--env-file', '/dev/null', '--profile', '*', 'config', '--no-env-resolution', '--format', 'json'];
  return JSON.parse(runTool('docker-compose', args, env)).services;
}
