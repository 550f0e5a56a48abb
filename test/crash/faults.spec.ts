import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Redis } from 'ioredis';
import { childrenOf, ON_SMALL_DISK, startCluster, WORKERS } from '../chaos/cluster.js';
import { numbered } from '../e2e/media/support/make.js';
import { count, numbersOf } from '../e2e/media/support/measure.js';
import { connectTo, tempFolder, until } from '../support/index.js';

let cluster;
let client;
beforeAll(async () => {
  cluster = await startCluster(tempFolder('faults'));
  client = await connectTo(
    { url: `${cluster.origins[0]}/mcp`, apiKey: await cluster.newKey('faults') },
    { tasks: false },
  );
});
afterAll(async () => {
  await client.close();
  await cluster[Symbol.asyncDispose]();
});

/** One step of a second or two, whose frames can be told apart. */
async function start(width) {
  const args = {
    source: 'numbered-8.mp4',
    files: [numbered(8)],
    outputs: [{ width, quality: 'high' }],
    waitSeconds: 0,
  };
  return (await client.run('transcode', args)).job.jobId;
}
const finish = (jobId) =>
  until(
    () => client.call('get_job', { jobId, waitSeconds: 20 }).then((ended) => ended.job.finishedAt && ended),
    90_000,
  );

async function workerOn(jobId) {
  const where = { jobId, queue: 'encode', state: 'running' };
  const step = await until(() => cluster.database.step.findFirst({ where }));
  const member = WORKERS.map((name) => cluster.supervisor.process(name)).find(({ pid }) =>
    step.worker.endsWith(`:${pid}`),
  );
  return { step, member };
}

it('a frozen worker that wakes changes nothing, and a job that kills its fourth worker fails', async () => {
  // Both wait out a worker's hold on a step, so they do so together.
  const frozen = await start(960);
  const sleeper = await workerOn(frozen);
  sleeper.member.signal('SIGSTOP');
  const deadly = await start(962);
  const victim = await workerOn(deadly);
  await cluster.database.step.update({ where: { id: victim.step.id }, data: { deaths: 3 } });
  victim.member.signal('SIGKILL');

  const { job, paths } = await finish(frozen);
  const record = () =>
    cluster.database.job.findUnique({
      where: { id: frozen },
      include: { outputs: true, steps: { orderBy: { id: 'asc' } } },
    });
  const before = await record();
  sleeper.member.signal('SIGCONT');
  // Stopping it waits for its step to end.
  await sleeper.member.stop();
  sleeper.member.start();

  expect([job.state, numbersOf(paths[0]), await record()]).toEqual(['succeeded', count(0, 200), before]);
  expect(await Array.fromAsync(cluster.objects.list('outputs/'))).toMatchObject([{ size: job.outputs[0].size }]);
  expect((await finish(deadly)).job.error.code).toBe('WORKER_LOST');
});

it('a busy worker keeps its step when Valkey is flushed', async () => {
  const jobId = await start(966);
  const { step, member } = await workerOn(jobId);
  // Its ffmpeg is held up, so that the step lasts until another worker has come for it.
  const [ffmpeg] = await until(() => childrenOf(member.pid).length > 0 && childrenOf(member.pid));
  process.kill(ffmpeg, 'SIGSTOP');
  const valkey = new Redis(cluster.settings.REDIS_URL);
  await valkey.flushall();
  await cluster.database.job.update({ where: { id: jobId }, data: { checkedAt: new Date(0) } });
  await until(async () => Number(await valkey.hget(`bull:encode:${step.id}`, 'ats')) > 1).finally(() =>
    valkey.disconnect(),
  );
  process.kill(ffmpeg, 'SIGCONT');

  expect(numbersOf((await finish(jobId)).paths[0])).toEqual(count(0, 200));
  const after = await cluster.database.step.findUnique({ where: { id: step.id } });
  expect(after).toMatchObject({ state: 'done', worker: step.worker, attempts: 1 });
});

it('a step that ends while Postgres is away is run again, and counts as no death', async () => {
  const jobId = await start(968);
  const { step, member } = await workerOn(jobId);
  const postgres = cluster.supervisor.process('postgres');
  await postgres.stop();
  const log = cluster.supervisor.home.path('logs', `${member.program.name}.log`);
  await until(() => readFileSync(log, 'utf8').includes('DATABASE_UNAVAILABLE')).finally(() => postgres.start());

  expect(numbersOf((await finish(jobId)).paths[0])).toEqual(count(0, 200));
  expect(await cluster.database.step.findUnique({ where: { id: step.id } })).toMatchObject({ attempts: 2, deaths: 0 });
});

it('a disk that fills during a step publishes nothing short, and the job ends once there is room', async () => {
  await Promise.all(
    WORKERS.filter((name) => name !== ON_SMALL_DISK).map((name) => cluster.supervisor.process(name).stop()),
  );
  const jobId = await start(964);
  await workerOn(jobId);
  const filler = `${cluster.scratchOf(ON_SMALL_DISK)}/filler`;
  expect(() => writeFileSync(filler, Buffer.alloc(300 * 2 ** 20))).toThrow(/ENOSPC/);

  const { cause } = await until(() => cluster.database.step.findFirst({ where: { jobId, cause: { not: null } } }));
  expect([cause, (await client.call('get_job', { jobId })).job.outputs]).toEqual([
    expect.stringMatching(/too full/),
    [],
  ]);
  rmSync(filler);
  expect(numbersOf((await finish(jobId)).paths[0])).toEqual(count(0, 200));
});
