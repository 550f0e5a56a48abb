// Runs the measures in a folder, or only those named. Each is a script of its own, with a stack of its own.
// Usage: [ROUNDS=3] npm run bench:service -- [MEASURE…], and the same for bench:load
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';

const [group = '', ...named] = process.argv.slice(2);
const folder = join(import.meta.dirname, group);

for (const name of named.length > 0 ? named : readdirSync(folder).map((file) => basename(file, '.ts'))) {
  console.log(`\n${name}\n`);
  execFileSync('tsx', [join(folder, `${name}.ts`)], { stdio: 'inherit' });
}
