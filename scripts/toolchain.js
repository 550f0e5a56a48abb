import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { digest, isInstalled, SetupError, step } from './step.js';

export const cacheFolder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'renderhall');
const USE_COMPOSE = 'Or run Renderhall in containers: docker compose up';

/** The folder that holds the programs of environment.yml, installed first if need be. */
export function installToolchain() {
  if (process.platform !== 'linux') {
    throw new SetupError(`The local stack needs Linux. On Windows, use WSL.\n${USE_COMPOSE}`);
  }
  if (!isInstalled('setpriv')) throw new SetupError('Renderhall needs setpriv, prlimit and flock: install util-linux.');
  if (process.env.RENDERHALL_TOOLCHAIN) return resolve(process.env.RENDERHALL_TOOLCHAIN);

  const environment = readFileSync(new URL('../environment.yml', import.meta.url), 'utf8');
  // conda-forge builds Garage only for x64. Elsewhere, the one on PATH is used.
  return installEnvironment('toolchain', process.arch === 'x64' ? environment : environment.replace(/.*garage.*/, ''));
}

/**
 * Installs a conda environment in the user's cache, where every checkout with the same file shares it.
 * @param {string} name
 * @param {string} environment The text of an environment.yml.
 */
export function installEnvironment(name, environment) {
  const prefix = join(cacheFolder, `${name}-${digest(environment)}`);
  if (!existsSync(prefix)) rmSync(`${prefix}.done`, { force: true });

  step(`${prefix}.done`, environment, (run) => {
    const conda = findConda();
    console.error(`Installing the ${name} in ${prefix}. This happens once.`);
    // Conda writes the prefix into its programs, so it cannot install elsewhere and then rename.
    rmSync(prefix, { recursive: true, force: true });
    writeFileSync(`${prefix}.yml`, environment);
    const env = { ...process.env, CONDA_ALWAYS_YES: 'true', MAMBA_ALWAYS_YES: 'true' };
    run([conda, 'env', 'create', '--quiet', '--prefix', prefix, '--file', `${prefix}.yml`], { env });
  });
  return prefix;
}

function findConda() {
  // Their installers often define only a shell function, and name the program in a variable.
  const candidates = ['micromamba', process.env.MAMBA_EXE, 'mamba', 'conda', process.env.CONDA_EXE];
  const found = candidates.find((program) => program && isInstalled(program));
  if (found) return found;
  throw new SetupError(
    'Renderhall gets ffmpeg, Postgres and its other programs from conda-forge, and found no micromamba, mamba or conda.\n' +
      'Install micromamba: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html\n' +
      USE_COMPOSE,
  );
}
