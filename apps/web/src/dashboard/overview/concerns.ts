import type { Activity } from '../../../../api/src/admin/wire.js';
import { formatBytes, formatSeconds } from '../../shared/format.js';

export const DEPENDENCIES: Record<string, string> = { postgres: 'Postgres', valkey: 'Valkey', s3: 'Storage' };
export const LONG_WAIT_SECONDS = 300;
export const LOW_DISK_BYTES = 5e9;

export type Concern = { tone: 'bad' | 'wait'; text: string };

/** What an operator should know, worst first. `bad` means that jobs cannot finish. */
export function concernsOf(down: string[], activity?: Activity): Concern[] {
  const concerns = down.map((name): Concern => ({ tone: 'bad', text: `${DEPENDENCIES[name] ?? name} is down` }));
  if (!activity) return concerns;
  const { workers, queues, lastHour } = activity;
  const warn = (text: string) => concerns.push({ tone: 'wait', text });

  if (workers.every(({ isDraining }) => isDraining)) {
    concerns.push({ tone: 'bad', text: workers.length > 0 ? 'Every worker is drained' : 'No worker is running' });
  }
  for (const { name, isPaused, oldestWaitSeconds } of queues) {
    if (isPaused) warn(`The ${name} queue is paused`);
    else if (oldestWaitSeconds >= LONG_WAIT_SECONDS)
      warn(`A step has waited ${formatSeconds(oldestWaitSeconds)} in the ${name} queue`);
  }
  const ended = lastHour.failed + lastHour.succeeded;
  // A few failures are callers' bad files, and say nothing about the service.
  if (lastHour.failed >= 3 && lastHour.failed >= ended / 5)
    warn(`${lastHour.failed} of ${ended} jobs failed in the last hour`);
  for (const { name, freeBytes } of workers) {
    if (freeBytes < LOW_DISK_BYTES) warn(`${name} has only ${formatBytes(freeBytes)} of disk left`);
  }
  return concerns;
}
