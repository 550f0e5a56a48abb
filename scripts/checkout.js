import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest, step } from './step.js';

export const packageFolder = fileURLToPath(new URL('..', import.meta.url));

/** @param {string} path */
const at = (path) => join(packageFolder, path);
/** @param {string} path */
const read = (path) => readFileSync(at(path), 'utf8');

/** A package has no lock file, and the container image has no sources. */
export const isCheckout = existsSync(at('package-lock.json')) && existsSync(at('apps'));

/** Installs the npm packages and generates Prisma's client, each only if it is missing or stale. */
export function prepareCheckout() {
  process.env.PATH = [at('node_modules/.bin'), process.env.PATH].join(delimiter);
  const lockfile = read('package-lock.json');

  const wasInterrupted = existsSync(at('.cache/packages.lock')) && !existsSync(at('.cache/packages'));
  stepFor('node_modules', 'packages', lockfile, (run) => {
    if (hasLockedPackages()) return;
    console.error('Installing the npm packages.');
    // `npm ci` begins by deleting node_modules, which a running stack may be using.
    const install = wasInterrupted || !existsSync(at('node_modules')) ? ['ci'] : ['install', '--no-save'];
    run(['npm', ...install, '--include=dev', '--no-audit', '--no-fund', '--loglevel=error'], { cwd: packageFolder });
  });

  stepFor('libs/database/src/generated', 'client', read('prisma/schema.prisma') + lockfile, (run) => {
    // Generating needs no schema engine, but Prisma downloads one unless it is given a path.
    const env = { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: '/bin/false', CHECKPOINT_DISABLE: '1' };
    run(['prisma', 'generate', '--no-hints'], { cwd: packageFolder, env });
  });
}

/** Builds the apps if a source has changed since the last build. */
export function buildApps() {
  const sources = ['apps', 'libs']
    .flatMap((folder) => readdirSync(at(folder), { recursive: true }).map((path) => join(folder, String(path))))
    .filter((path) => /(?<!\.spec)\.\w+$/.test(path))
    .concat('package.json', 'nest-cli.json', 'rspack.config.js', 'rspack.web.config.js', 'tsconfig.json');
  const versions = sources.map((path) => `${path} ${statSync(at(path), { throwIfNoEntry: false })?.mtimeMs}`);
  const apps = readdirSync(at('apps')).filter((app) => existsSync(at(`apps/${app}/src/main.ts`)));

  stepFor('dist', 'build', versions.join('\n'), (run) => {
    console.error('Building.');
    run(['nest', 'build', ...apps], { cwd: packageFolder });
  });
}

/**
 * @param {string} output A folder whose removal undoes the step.
 * @param {string} name
 * @param {string} inputs
 * @param {Parameters<typeof step>[2]} work
 */
function stepFor(output, name, inputs, work) {
  if (!existsSync(at(output))) rmSync(at(`.cache/${name}`), { force: true });
  step(at(`.cache/${name}`), digest(inputs), work);
}

/** npm lists what it installed, last of all, in node_modules/.package-lock.json. */
function hasLockedPackages() {
  if (!existsSync(at('node_modules/.package-lock.json'))) return false;
  /** @type {(path: string) => Record<string, { version: string, optional?: boolean }>} */
  const packagesIn = (path) => JSON.parse(read(path)).packages;
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}
