import type { Job, JobState } from '@renderhall/database';

export const UNFINISHED: JobState[] = ['queued', 'running'];

export function hasEnded(job: Pick<Job, 'state'>): boolean {
  return !UNFINISHED.includes(job.state);
}

/** How far a job has come, from 0 to 1, and the time left at its pace so far. There is no estimate before a plan. */
export function progressOf(
  job: Pick<Job, 'state' | 'totalWork' | 'doneWork' | 'workStartedAt' | 'updatedAt'>,
  now = Date.now(),
): { progress: number; etaSeconds?: number } {
  if (job.state === 'succeeded') return { progress: 1 };
  if (job.totalWork === 0) return { progress: 0 };
  const progress = Math.min(0.99, Math.floor((job.doneWork / job.totalWork) * 100) / 100);
  if (hasEnded(job)) return { progress };
  const elapsedSeconds = job.workStartedAt ? (now - job.workStartedAt.getTime()) / 1000 : 0;
  // Starting from one second of work at two cores' pace keeps the first, noisy readings from swinging the estimate.
  const workPerSecond = (job.doneWork + 2) / (elapsedSeconds + 1);
  // A job that has waited long for its first slot will probably wait as long again.
  const waitSeconds = job.workStartedAt ? 0 : (now - job.updatedAt.getTime()) / 1000;
  const leftSeconds = waitSeconds + (job.totalWork - job.doneWork) / workPerSecond;
  return { progress, etaSeconds: Math.max(1, Math.round(leftSeconds)) };
}
