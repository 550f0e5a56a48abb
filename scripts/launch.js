// This folder runs before anything is installed, so it is plain JavaScript for Node 20 with no dependencies.
import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import { SetupError } from './step.js';
import { installToolchain } from './toolchain.js';

/**
 * Puts the toolchain first on PATH, then stands in for the command that `prepare` returns.
 * @param {() => string[]} prepare
 */
export function launch(prepare) {
  const command = setUp(() => {
    process.env.PATH = [join(installToolchain(), 'bin'), process.env.PATH].join(delimiter);
    return prepare();
  });

  // Node 20 cannot replace itself with another program, so signals are passed on, and so is its own death.
  const child = spawn('setpriv', ['--pdeathsig', 'TERM', ...command], { stdio: 'inherit' });
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on('exit', (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
}

/**
 * Ends the process with a plain message if the set-up fails.
 * @param {() => string[]} prepare
 */
export function setUp(prepare) {
  try {
    return prepare();
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    console.error(error.message);
    process.exit(1);
  }
}
