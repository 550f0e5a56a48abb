import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { newId } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Claim, Dispatcher, JobEvents, JobStore, progressOf, Promoter, StepRunner, Valkey } from '@renderhall/jobs';
import { startServices } from '../support/index.js';

let services, db, valkey, jobs, dispatcher, runner;
beforeAll(async () => {
  Logger.overrideLogger(false);
  services = await startServices();
  [db, valkey] = [services.database, new Valkey(services.config)];
  jobs = new JobStore(db, new JobEvents(valkey));
  dispatcher = new Dispatcher(db, valkey);
  runner = new StepRunner(db, jobs, dispatcher);
  await db.account.create({ data: { id: 'acc', name: 'a' } });
});
afterAll(async () => {
  valkey.onApplicationShutdown();
  await services.stop();
});

async function newJob(accountId = 'acc') {
  const id = newId('job');
  await jobs.create(db, { id, accountId, tool: 'render', request: {}, inputs: [], unprobed: [] });
  const job = () => db.job.findUnique({ where: { id } });
  const root = async () => db.step.findUnique({ where: { id: (await job()).rootStepId } });
  return { job, root, runRoot: async (handle) => runner.run((await root()).id, handle, new AbortController().signal) };
}

it('a postponed step costs no attempt, and keeps its first start', async () => {
  const { root, runRoot } = await newJob();
  const starts = new Set();
  for (let poll = 0; poll < 20; poll++) {
    expect(await runRoot((claim) => claim.postpone(5000))).toEqual((await root()).dueAt);
    starts.add((await root()).startedAt.getTime());
  }
  expect([await root(), starts.size]).toMatchObject([{ state: 'waiting', attempts: 0 }, 1]);
});

it('a step is not taken from a worker that holds it, and a death uses up no attempt', async () => {
  const { job, root, runRoot } = await newJob();
  const fail = () => Promise.reject(new AppError('RENDER_FAILED', 'ffmpeg failed.'));
  await Claim.take({ db }, (await root()).id, 'another');
  expect(await runRoot(fail)).toBeInstanceOf(Date);
  expect(await root()).toMatchObject({ state: 'running', worker: 'another', attempts: 1, deaths: 0 });

  await db.step.update({ where: { id: (await root()).id }, data: { heldUntil: new Date(0) } });
  await expect(runRoot(fail)).rejects.toThrow('ffmpeg failed.');
  expect([await root(), await job()]).toMatchObject([{ state: 'waiting', attempts: 2, deaths: 1 }, { error: null }]);
});

it('an outage uses up no attempt of another kind of failure', async () => {
  const { job, runRoot } = await newJob();
  const failWith = (code) => runRoot(() => Promise.reject(new AppError(code, code)));
  for (const code of ['STORAGE_UNAVAILABLE', 'DATABASE_UNAVAILABLE', 'RENDER_FAILED', 'STORAGE_UNAVAILABLE']) {
    await expect(failWith(code)).rejects.toThrow(code);
  }
  await failWith('RENDER_FAILED');
  expect(await job()).toMatchObject({ state: 'failed', error: { code: 'RENDER_FAILED' } });
});

it('the time left grows while a job waits for its first slot, so that its pollers slow down', () => {
  const job = { state: 'running', totalWork: 4, doneWork: 0, workStartedAt: null, updatedAt: new Date(0) };
  expect([0, 600_000].map((now) => progressOf(job, now).etaSeconds)).toEqual([2, 602]);
});

it('progress carries on from one stage to the next', async () => {
  const { job, runRoot } = await newJob();
  const shares = [];
  for (const laterWork of [30, 20, 10, 0]) {
    const root = { kind: 'any', queue: 'provider', spec: {}, work: 10 };
    await runRoot((claim) => claim.advance({ root, children: [], laterWork }));
    shares.push(progressOf(await job()).progress);
  }
  expect(shares).toEqual([0, 0.25, 0.5, 0.75]);
});

it('ranks each step behind its account’s backlog in its own queue', async () => {
  const step = (queue) => ({ kind: 'ranked', queue, spec: {}, work: 1 });
  for (const { runRoot } of [await newJob(), await newJob(), await newJob()]) {
    await runRoot((claim) =>
      claim.advance({ root: step('quick'), children: ['encode', 'import', 'encode'].map(step) }),
    );
  }
  const ranksIn = async (queue) =>
    (await db.step.findMany({ where: { queue }, orderBy: { priority: 'asc' } })).map(({ priority }) => priority);
  expect([await ranksIn('encode'), await ranksIn('import')]).toEqual([
    [1, 2, 3, 4, 5, 6],
    [1, 2, 3],
  ]);
});

it('moves a backlog up as it shrinks, so that later steps do not pass it, but another account’s first does', async () => {
  await db.step.updateMany({ data: { state: 'dropped' } });
  await valkey.commands.flushall();
  await db.account.create({ data: { id: 'other', name: 'b' } });
  const step = (kind) => ({ kind, queue: 'encode', spec: {}, work: 1 });
  const add = async (accountId, kinds) =>
    (await newJob(accountId)).runRoot((claim) => claim.advance({ root: step('root'), children: kinds.map(step) }));
  const encode = dispatcher.queues.find(({ name }) => name === 'encode');

  await add('acc', ['gone', 'gone', 'gone', 'gone', 'gone', 'old']);
  for (const { id } of await db.step.findMany({ where: { kind: 'gone' } })) await encode.remove(id);
  await db.step.updateMany({ where: { kind: 'gone' }, data: { state: 'running' } });
  await add('acc', ['later']);
  const order = async () => (await encode.getJobs('prioritized', 0, -1, true)).map(({ name }) => name);
  expect(await order()).toEqual(['later', 'old']);

  await new Promoter(db, dispatcher).promote();
  await add('other', ['short']);
  expect(await order()).toEqual(['short', 'old', 'later']);
});

it('the operator gets a failure’s cause and the step’s counts, and the caller only the message', async () => {
  const { job, root, runRoot } = await newJob();
  const fail = async (claim) => {
    claim.note({ framesEncoded: 7 });
    throw new AppError('RENDER_FAILED', 'ffmpeg failed.', { cause: 'http://127.0.0.1:1/ticket: bad frame' });
  };
  const cause = 'ffmpeg failed.\nhttp://127.0.0.1:1 bad frame';
  await expect(runRoot(fail)).rejects.toThrow('ffmpeg failed.');
  expect(await root()).toMatchObject({ state: 'waiting', cause, stats: { framesEncoded: 7 } });
  await runRoot(fail);
  expect(await job()).toMatchObject({ state: 'failed', cause });
  expect((await job()).error).toEqual({ code: 'RENDER_FAILED', message: 'ffmpeg failed.' });
});
