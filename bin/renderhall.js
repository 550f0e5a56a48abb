#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { builtCopy } from '../scripts/built-copy.js';
import { buildApps, isCheckout, packageFolder, prepareCheckout } from '../scripts/checkout.js';
import { launch, setUp } from '../scripts/launch.js';

const main = join(packageFolder, 'dist/apps/cli/main.js');
const needsCopy = !isCheckout && !existsSync(main);

function prepare() {
  if (needsCopy) return ['node', join(builtCopy(), 'bin/renderhall.js'), ...process.argv.slice(2)];
  if (isCheckout) {
    prepareCheckout();
    buildApps();
  }
  return ['node', main, ...process.argv.slice(2)];
}

// Client commands need only a recent Node. So a host's handshake with the bridge waits for no toolchain.
const isClient = !['up', 'migrate', 'doctor', 'backup', 'restore', 'compose'].includes(process.argv[2] ?? '');
if (isClient && !needsCopy && parseInt(process.versions.node) >= 24) {
  setUp(prepare);
  await import(pathToFileURL(main).href);
} else {
  launch(prepare);
}
