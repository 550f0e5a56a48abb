#!/usr/bin/env node
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { builtCopy } from '../scripts/built-copy.js';
import { buildApps, isCheckout, packageFolder, prepareCheckout } from '../scripts/checkout.js';
import { launch, setUp } from '../scripts/launch.js';
import { standIn } from '../scripts/stand-in.js';
import { hasWork } from '../scripts/step.js';
import { cacheFolder, installToolchain } from '../scripts/toolchain.js';

const args = process.argv.slice(2);
const main = join(packageFolder, 'dist/apps/cli/main.js');
const needsCopy = !isCheckout && !existsSync(main);

// Client commands need only a recent Node, so with one they wait for no toolchain.
const isClient = !['up', 'migrate', 'doctor', 'backup', 'restore', 'compose'].includes(args[0] ?? '');
const needsToolchain = !isClient || needsCopy || parseInt(process.versions.node) < 24;

function prepare() {
  if (needsCopy) return ['node', join(builtCopy(), 'bin/renderhall.js'), ...args];
  if (isCheckout) {
    prepareCheckout();
    buildApps();
  }
  return ['node', main, ...args];
}

const servesHost = args[0] === 'mcp' && !args.includes('--help') && !process.stdin.isTTY;
if (servesHost && ((needsToolchain && hasWork(installToolchain)) || hasWork(prepare))) {
  const self = join(packageFolder, 'bin/renderhall.js');
  await standIn({ setUp: [self, '--version'], bridge: [self, ...args], logPath: join(cacheFolder, 'set-up.log') });
} else if (needsToolchain) {
  launch(prepare);
} else {
  setUp(prepare);
  await import(pathToFileURL(main).href);
}
