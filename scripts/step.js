import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

/** A failure whose message says all that the user needs. */
export class SetupError extends Error {}

class WorkFound extends Error {}
let isOnlyLooking = false;

/** @typedef {(command: string[], options?: import('node:child_process').SpawnSyncOptions) => void} Run */

/**
 * Does a piece of set-up unless `stamp` shows that it was finished for the same `version`.
 * One process works while the others wait, and work that was interrupted leaves no stamp.
 * @param {string} stamp
 * @param {string} version
 * @param {(run: Run) => void} work
 */
export function step(stamp, version, work) {
  const isDone = () => existsSync(stamp) && readFileSync(stamp, 'utf8') === version;
  if (isDone()) return;
  if (isOnlyLooking) throw new WorkFound();

  mkdirSync(dirname(stamp), { recursive: true });
  const lock = openSync(`${stamp}.lock`, 'w');
  // Commands inherit the lock, so one that outlives this process still holds it. Stdout stays free for results.
  /** @type {Run} */
  const run = ([program = '', ...args], options) => {
    const { status } = spawnSync(program, args, { ...options, stdio: ['ignore', 2, 2, lock] });
    if (status !== 0) throw new SetupError(`Set-up stopped, because this failed: ${[program, ...args].join(' ')}`);
  };
  try {
    run(['flock', '3']);
    if (isDone()) return;
    rmSync(stamp, { force: true });
    work(run);
    writeFileSync(stamp, version);
  } finally {
    closeSync(lock);
  }
}

/**
 * Whether any of the steps that `setUp` takes is still to be done. None is done to find out.
 * @param {() => unknown} setUp
 */
export function hasWork(setUp) {
  isOnlyLooking = true;
  try {
    setUp();
    return false;
  } catch (error) {
    return error instanceof WorkFound;
  } finally {
    isOnlyLooking = false;
  }
}

/** @param {string} text */
export function digest(text) {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/** @param {string} program */
export function isInstalled(program) {
  return spawnSync(program, ['--version'], { stdio: 'ignore' }).status === 0;
}
