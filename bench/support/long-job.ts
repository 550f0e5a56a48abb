import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded, progressOf } from '@renderhall/jobs';
import { until } from '../../test/support/index.js';
import { peakMegabytes, sampleEvery, timed, watchChildren } from './measure.js';
import type { Stack } from './stack.js';

/** Runs a job on a fresh worker, and gives what it took. With `killAt`, the worker is killed at that progress. */
export async function longJob(stack: Stack, tool: string, args: Record<string, unknown>, killAt?: number) {
  await stack.restart('worker-1');
  const worker = stack.process('worker-1');
  using programs = watchChildren(() => worker.pid);
  using memory = sampleEvery(1000, () => peakMegabytes(worker.pid));
  using disk = sampleEvery(2000, () => megabytesIn(join(stack.home, 'scratch')));

  const [[seconds, job], kill] = await Promise.all([
    timed(() => stack.run(tool, args)),
    killAt === undefined ? undefined : killWorkerAt(killAt, stack),
  ]);
  const steps = await stack.database.step.findMany({ where: { jobId: job.jobId }, orderBy: { id: 'asc' } });
  const again = steps.filter(({ attempts }) => attempts > 1).map(({ id }) => id);
  assert.deepEqual(again, kill?.inFlight.map(({ id }) => id) ?? [], 'Only the steps in flight may run twice.');

  const { duration = 0, size } = job.outputs[0]!;
  const figures = {
    'length, h': (duration / 3600).toFixed(2),
    'size, MB': Math.round(size / 1e6),
    'time, s': Math.round(seconds),
    steps: steps.length,
    ...(kill && {
      'run twice': kill.inFlight.map(({ kind, progress }) => `${kind} at ${Math.round(progress * 100)}%`).join(', '),
      'resumed after, s': kill.seconds.toFixed(1),
    }),
    'API peak, MB': Math.round(peakMegabytes(stack.pidOf('api'))),
    'worker peak, MB': Math.round(memory.peak()),
    'largest program, MB': Math.round(programs.peak()),
    'scratch peak, MB': Math.round(disk.peak()),
  };
  return { job, steps, figures };
}

async function killWorkerAt(share: number, { database, process }: Stack) {
  const running = { state: 'running' } as const;
  const { id } = await until(() => database.job.findFirst({ where: running }));
  for (;;) {
    const job = await database.job.findUniqueOrThrow({ where: { id } });
    assert(!hasEnded(job), 'The job ended before its worker was killed.');
    if (progressOf(job).progress >= share) break;
    await sleep(250);
  }
  await process('worker-1').stop('SIGKILL');
  const inFlight = await database.step.findMany({ where: running, orderBy: { id: 'asc' } });
  process('worker-1').start();
  const where = { ...running, claimId: { in: inFlight.map(({ claimId }) => claimId!) } };
  const [seconds] = await timed(() => until(async () => (await database.step.count({ where })) === 0));
  return { inFlight, seconds };
}

/** Files come and go under `du`, which then fails but still gives its total. */
const megabytesIn = (folder: string) =>
  new Promise<number>((resolve) => execFile('du', ['-sB1', folder], (_, total) => resolve(parseInt(total) / 1e6)));
