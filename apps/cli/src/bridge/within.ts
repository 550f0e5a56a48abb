import { setTimeout as sleep } from 'node:timers/promises';

/** What `work` gives in the time, or else nothing. The work goes on either way. */
export async function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  const timer = new AbortController();
  return Promise.race([work, sleep(Math.max(0, ms), undefined, timer)]).finally(() => timer.abort());
}
