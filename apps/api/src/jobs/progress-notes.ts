import type { ServerContext } from '@modelcontextprotocol/server';
import type { Job } from '@renderhall/database';
import { progressOf } from '@renderhall/jobs';
import { describeProgress } from './job-view.js';

/** Tells a waiting caller how its job is doing, if it asked to be told. Many hosts restart their timeout on each note. */
export function progressNotes({ mcpReq }: ServerContext): ((job: Job) => void) | undefined {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let hundredths = -1;
  return (job) => {
    // Progress must rise with every note, even while the job only waits.
    hundredths = Math.max(hundredths + 1, Math.round(progressOf(job).progress * 10_000));
    const params = { progressToken, progress: hundredths / 100, total: 100, message: describeProgress(job) };
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}
