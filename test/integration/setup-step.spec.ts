import { expect, it } from '@jest/globals';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tempFolder } from '../support/index.js';

const stepUrl = new URL('../../scripts/step.js', import.meta.url);

function newStep() {
  const cwd = tempFolder();
  function run(version: string, shell: string) {
    const script = `import { step } from '${stepUrl.href}'; step('stamp', '${version}', (run) => run(['sh', '-c', '${shell}']))`;
    return promisify(execFile)(process.execPath, ['--input-type=module', '--eval', script], { cwd });
  }
  return { run, log: () => readFileSync(join(cwd, 'log'), 'utf8').trim().split('\n') };
}

it('does the work once when several processes ask at once, and again for a new version', async () => {
  const { run, log } = newStep();
  await Promise.all([1, 2, 3].map(() => run('1', 'sleep 0.3; echo one >> log')));
  await run('2', 'echo two >> log');
  expect(log()).toEqual(['one', 'two']);
});

it('does interrupted work again, once the command that outlived it has ended', async () => {
  const { run, log } = newStep();
  const orphaning = 'exec >/dev/null 2>&1; kill -9 $PPID; sleep 0.5; echo orphan >> log';
  await expect(run('1', orphaning)).rejects.toMatchObject({ signal: 'SIGKILL' });
  await run('1', 'echo again >> log');
  expect(log()).toEqual(['orphan', 'again']);
});
