import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { packageFolder } from '../../apps/cli/src/package-folder.js';
import { tempFolder } from './folders.js';

/** Lays out in a folder what the Dockerfile puts in the image, from this checkout's build, and gives its ENV. */
export function layOutImage() {
  const root = tempFolder('image');
  const app = join(root, 'app');
  const dockerfile = readFileSync(join(packageFolder, 'Dockerfile'), 'utf8');
  const lastStage = dockerfile.slice(dockerfile.lastIndexOf('\nFROM '));
  const sh = (command: string, cwd = packageFolder) => execSync(command, { cwd, stdio: 'pipe' });

  for (const [, from, to] of lastStage.matchAll(/^COPY (?:--from=build \/app\/)?(.+) (\S+)$/gm)) {
    const target = join(app, to);
    mkdirSync(to.endsWith('/') ? target : dirname(target), { recursive: true });
    // Hard links save copying a gigabyte, where the two folders are on one file system.
    sh(`cp -al ${from} '${target}' || (rm -rf '${join(app, from)}' && cp -a ${from} '${target}')`);
  }
  // npm rewrites its lists in place, so those must not be links.
  sh(`rm node_modules/.package-lock.json && cp '${packageFolder}'/package-lock.json '${packageFolder}'/.npmrc .`, app);
  sh(`${/npm prune.*/.exec(dockerfile)[0]} --offline --no-save --no-audit`, app);

  for (const folder of ['secrets', 'scratch', 's3', 'tmp', 'opt', 'bin']) mkdirSync(join(root, folder));
  symlinkSync(dirname(dirname(process.execPath)), join(root, 'opt/toolchain'));
  symlinkSync(join(app, 'bin/renderhall.js'), join(root, 'bin/renderhall'));

  const pairs = [...dockerfile.matchAll(/^ENV (.*)/gm)].flatMap(([, line]) => [...line.matchAll(/(\w+)="?([^\s"]*)/g)]);
  const env = Object.fromEntries(pairs.map(([, name, value]) => [name, value]));
  return { root, env: { ...env, PATH: env.PATH.replace('$PATH', `${root}/bin:/usr/bin:/bin`) } };
}
