// Usage: npm run chaos -- [--seed 1] [--jobs 500] [FAULT…]
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { buildApps } from '../../scripts/checkout.js';
import { startSharedServers, stopShared } from '../support/setup/shared.js';
import { chaos } from './chaos.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: 'string', default: '1' }, jobs: { type: 'string', default: '500' } },
});

buildApps();
// It needs only their folder.
await startSharedServers().then(stopShared);
const faults = positionals.length > 0 ? positionals : undefined;
const report = await chaos({ seed: values.seed, jobs: Number(values.jobs), faults, log: console.error });
console.table(report);
assert(report.longestResumeSeconds <= 20, 'A dead worker’s steps waited for over 20 s.');
