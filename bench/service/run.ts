// Measures the service around the encoder. Each measure is a script of its own, with a stack of its own.
// Usage: [ROUNDS=3] npm run bench:service -- [MEASURE…]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const ALL = ['short-job', 'two-workers', 'transfers', 'cold-cut', 'polling', 'growth'];

for (const name of process.argv.length > 2 ? process.argv.slice(2) : ALL) {
  console.log(`\n${name}\n`);
  execFileSync('tsx', [join(import.meta.dirname, `${name}.ts`)], { stdio: 'inherit' });
}
