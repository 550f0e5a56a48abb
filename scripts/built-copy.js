import { cpSync, existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { packageFolder } from './checkout.js';
import { digest, step } from './step.js';
import { cacheFolder } from './toolchain.js';

/**
 * A package that was installed from git, or packed with npm's scripts off, has sources and no build. Its own folder
 * may not be writable, so this makes a checkout of it in the user's cache, and gives that folder.
 */
export function builtCopy() {
  // npm gives every file one modification time, but each installation has a folder of its own.
  const version = digest(`${packageFolder} ${statSync(join(packageFolder, 'package.json')).ctimeMs}`);
  const copy = join(cacheFolder, `package-${digest(packageFolder)}`);
  if (!existsSync(copy)) rmSync(`${copy}.done`, { force: true });
  step(`${copy}.done`, version, (run) => {
    console.error(`Building Renderhall in ${copy}. This happens once.`);
    rmSync(copy, { recursive: true, force: true });
    cpSync(packageFolder, copy, { recursive: true, filter: (path) => path !== join(packageFolder, 'node_modules') });
    const flags = [
      '--include=dev',
      '--package-lock',
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      '--loglevel=error',
    ];
    run(['npm', 'install', ...flags], { cwd: copy });
  });
  return copy;
}
