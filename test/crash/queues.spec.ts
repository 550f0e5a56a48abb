import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Dispatcher, JobEvents, JobStore, Retries, Valkey, Workers } from '@renderhall/jobs';
import { serveOnLoopback } from '../e2e/mcp-loopback.js';
import { useServer } from '../e2e/mcp-server.js';
import { CARD } from '../e2e/mcp-wire.js';
import { until } from '../support/index.js';

const { origin } = await serveOnLoopback((_, response) => response.end('Some notes.'));
const server = useServer({ settings: { RENDERHALL_PRIVATE_ORIGINS: origin, DATABASE_URL: '' } });

let valkey, queues, retries;
beforeAll(() => {
  Logger.overrideLogger(false);
  valkey = new Valkey(server.config);
  const dispatcher = new Dispatcher(server.database, valkey);
  queues = Object.fromEntries(dispatcher.queues.map((queue) => [queue.name, queue]));
  retries = new Retries(server.database, new JobStore(server.database, new JobEvents(valkey)), dispatcher);
});
afterAll(() => valkey.onApplicationShutdown());

const start = async (tool, args) => (await server.first.call(tool, args)).result.taskId;
const stepsOf = (jobId) => server.database.step.findMany({ where: { jobId }, orderBy: { finishedAt: 'asc' } });
/** Also spares the wait for the reconciler's next look at it. */
const ended = (id) =>
  until(async () => {
    await server.database.job.updateMany({ where: { id, finishedAt: null }, data: { checkedAt: new Date(0) } });
    return server.database.job.findFirst({ where: { id, finishedAt: { not: null } } });
  });
const metric = async (name) => {
  const response = await fetch(`${server.origin}/metrics`, {
    headers: { authorization: `Bearer ${server.operatorKey}` },
  });
  return Number(
    (await response.text())
      .split('\n')
      .find((line) => line.startsWith(`renderhall_${name} `))
      ?.split(' ')[1],
  );
};

it.each([
  ['its root is removed', ({ root }) => queues.quick.remove(root)],
  ['a child is removed', ({ child }) => queues.import.remove(child)],
  ['its children’s queue is emptied', () => queues.import.drain(true)],
  ['its children’s queue is obliterated', () => queues.import.obliterate({ force: true })],
  ['its root’s queue is obliterated', () => queues.quick.obliterate({ force: true })],
  ['an entry is added that is no step', () => queues.import.add('prepare', { jobId: 'job_none' })],
])('a job runs all its steps, in order, when %s', async (_, meddle) => {
  await queues.import.pause();
  const jobId = await start('add_media', { urls: [`${origin}/a.txt`, `${origin}/b.txt`] });
  const { id: child, parentId: root } = (await stepsOf(jobId)).find(({ parentId }) => parentId);
  await until(() => queues.import.getJob(child));
  await meddle({ root, child });
  await queues.import.resume();

  expect((await ended(jobId)).state).toBe('succeeded');
  const steps = (await stepsOf(jobId)).map(({ kind, state, attempts }) => `${kind} ${state} ${attempts}`);
  expect(steps).toEqual(['prepare done 1', 'prepare done 1', 'plan done 1']);
});

it('a drained worker takes nothing until it is resumed, and the metrics show what waits', async () => {
  const workers = new Workers(server.database);
  const [worker] = await until(async () => (await workers.list()).length > 0 && workers.list());
  expect(worker.freeBytes).toBeGreaterThan(0);
  await workers.setDraining(worker.name, true);
  await until(() => server.logs('worker-1').includes('"msg":"draining"'));

  const jobId = await start('add_media', { urls: [`${origin}/a.txt`] });
  await until(async () => (await metric('queue_oldest_wait_seconds{queue="import"}')) > 1);
  const names = [
    'queue_steps{queue="import",state="waiting"}',
    'queue_steps{queue="quick",state="blocked"}',
    'workers{state="draining"}',
    'jobs{state="queued"}',
  ];
  expect(await Promise.all(names.map(metric))).toEqual([1, 1, 1, 1]);

  await workers.setDraining(worker.name, false);
  expect((await ended(jobId)).state).toBe('succeeded');
  expect([await metric(names[0]), await metric('queue_oldest_wait_seconds{queue="import"}')]).toEqual([0, 0]);
});

it('a retry is one new job, and leaves the first as it ended', async () => {
  await queues.quick.pause();
  const jobId = await start('render', { timeline: CARD, label: 'again' });
  await expect(retries.retry(jobId)).rejects.toThrow('this one is queued');
  await server.first.tool('cancel_job', { jobId });
  const [retryId, repeatId] = await Promise.all([retries.retry(jobId), retries.retry(jobId)]);
  await queues.quick.resume();

  expect(repeatId).toBe(retryId);
  expect(await ended(retryId)).toMatchObject({ state: 'succeeded', retryOf: jobId, label: 'again' });
  expect((await ended(jobId)).state).toBe('cancelled');
});

it('a job whose source has been deleted is not retried', async () => {
  const { id } = await ended(await start('transcode', { source: `${origin}/notes.txt` }));
  const { assetId } = await server.database.jobInput.findFirst({ where: { jobId: id } });
  await server.first.tool('delete_media', { assetId });
  await expect(retries.retry(id)).rejects.toThrow(`its source ${assetId} was deleted`);
});

it('the API and the worker end on SIGTERM although Postgres has gone and Valkey is silent', async () => {
  const apps = ['api', 'worker-1'].map(server.process);
  const pids = apps.map(({ pid }) => pid);
  await server.process('postgres').stop();
  // Frozen, it keeps its connections open and answers nothing.
  server.process('valkey').signal('SIGSTOP');
  for (const app of apps) app.signal('SIGTERM');
  // Each is stopped as soon as it has ended by itself, or it would be started again.
  await Promise.all(
    apps.map((app, index) => until(() => app.pid !== pids[index], 30_000).then(() => app.stop('SIGKILL'))),
  );
});
