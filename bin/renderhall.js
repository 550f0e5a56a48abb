#!/usr/bin/env node
import { join } from 'node:path';
import { buildApps, isCheckout, packageFolder, prepareCheckout } from '../scripts/checkout.js';
import { launch } from '../scripts/launch.js';

launch(() => {
  if (isCheckout) {
    prepareCheckout();
    buildApps();
  }
  return ['node', join(packageFolder, 'dist/apps/cli/main.js'), ...process.argv.slice(2)];
});
