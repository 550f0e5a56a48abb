#!/usr/bin/env node
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { buildApps, isCheckout, packageFolder, prepareCheckout } from '../scripts/checkout.js';
import { launch, setUp } from '../scripts/launch.js';

const main = join(packageFolder, 'dist/apps/cli/main.js');

function prepare() {
  if (isCheckout) {
    prepareCheckout();
    buildApps();
  }
  return ['node', main, ...process.argv.slice(2)];
}

// Client commands need only a recent Node. So a host's handshake with the bridge waits for no toolchain.
const isClient = !['up', 'migrate', 'doctor', 'backup', 'restore', 'compose'].includes(process.argv[2] ?? '');
if (isClient && parseInt(process.versions.node) >= 24) {
  setUp(prepare);
  await import(pathToFileURL(main).href);
} else {
  launch(prepare);
}
