import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import { listedDownloads } from '@renderhall/mcp-files';
import { Redis } from 'ioredis';
import { caller } from '../e2e/mcp-wire.js';
import { BT709, counter, H264, lavfi, make, numbered, sine } from '../e2e/media/support/make.js';
import { count, numbersOf } from '../e2e/media/support/measure.js';
import { connectTo, newBucket, startPrivateStack, until } from '../support/index.js';
import { startProxy } from '../support/tcp-proxy.js';

const WORKERS = ['worker-1', 'worker-2'];
/** Minutes of work, in segments of a few seconds each. */
const ENDLESS = {
  width: 1280,
  height: 720,
  scenes: count(0, 200).map((n) => ({ background: `rgb(${n},0,99)`, duration: 8, transition: { duration: 3 } })),
};

let fault;
let proxy;
let stack;
let client;
let account;

beforeAll(async () => {
  const bucket = await newBucket();
  proxy = await startProxy(bucket.S3_ENDPOINT, (...chunk) => fault?.(...chunk) ?? 'pass');
  stack = await startPrivateStack({
    workers: 2,
    settings: { ...bucket, S3_ENDPOINT: proxy.url, RENDERHALL_CONCURRENCY: '1' },
  });
});
beforeEach(async () => {
  fault = undefined;
  await client?.close();
  account = await stack.newAccount();
  client = await connectTo(account);
});
afterAll(async () => {
  await client.close();
  await stack.stop();
  proxy[Symbol.dispose]();
});

const add = async (path) => (await client.run('add_media', { files: [path] })).job.outputs[0].assetId;
const start = async (tool, args) => (await caller(account.url, account.apiKey).call(tool, args)).result.taskId;
const finish = (jobId) =>
  until(
    () => client.call('get_job', { jobId, waitSeconds: 20 }).then((outcome) => outcome.job.finishedAt && outcome),
    100_000,
  );
const stepsOf = (jobId, where = {}) => stack.database.step.findMany({ where: { jobId, kind: 'encode', ...where } });

/** The ffmpeg processes of a worker. */
function ffmpegsOf(name) {
  const { pid } = stack.process(name);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return children.filter((child) => stateOf(child)?.includes('(ffmpeg)'));
}

function stateOf(pid) {
  try {
    const state = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return state.includes(') Z') ? undefined : state;
  } catch {
    return undefined;
  }
}

/** A job of five segments, big enough to be shared out, whose frames can be told apart. */
const longRender = async () => ({
  timeline: { width: 1280, height: 720, scenes: [{ source: await add(numbered()) }] },
  outputs: [{ quality: 'high' }],
});

describe('publishing', () => {
  it('lists no download at any moment before the object is whole, and a listed one is fetchable at once', async () => {
    const source = await add(sine(440, 100));
    const { send, tool } = caller(account.url, account.apiKey);
    // Every part arrives, but the request that makes them one object is cut for a while.
    let [refusals, isHeld] = [0, true];
    fault = (chunk) =>
      isHeld && /^POST \S+\/outputs\/\S+uploadId=/.test(chunk.toString('latin1', 0, 400)) && ++refusals
        ? 'cut'
        : 'pass';
    const taskId = await start('transcode', { source, outputs: [{ format: 'wav' }] });
    const stored = () => Array.fromAsync(stack.objects.list(`outputs/${account.accountId}/`));

    let [polls, task] = [0, undefined];
    for (; (task = (await send('tasks/get', { taskId })).result).status === 'working'; polls += 1) {
      expect(JSON.stringify(task)).not.toContain('downloads');
      if (!isHeld || refusals === 0) continue;
      expect([
        await stored(),
        (await tool('get_job', { jobId: taskId, waitSeconds: 0 })).outputs,
        (await tool('list_media', {})).assets.length,
      ]).toEqual([[], [], 1]);
      isHeld = refusals < 3;
    }

    const [target] = listedDownloads(task.result);
    const bytes = Buffer.from(await (await fetch(account.url + target.path)).arrayBuffer());
    expect([isHeld, polls > 3]).toEqual([false, true]);
    expect([bytes.length, createHash('sha256').update(bytes).digest('base64url')]).toEqual([
      target.size,
      target.digest.value,
    ]);
    expect(await stored()).toMatchObject([{ size: target.size }]);
  });
});

describe('segments', () => {
  it('are shared between two workers, and changing one title encodes only that scene again', async () => {
    const { timeline, outputs } = await longRender();
    const titled = (text) => ({
      timeline: { ...timeline, scenes: [...timeline.scenes, { duration: 2, layers: [{ text }] }] },
      outputs,
    });
    const first = await client.run('render', titled('Spring'));
    expect(new Set((await stepsOf(first.job.jobId)).map(({ worker }) => worker)).size).toBe(2);
    expect(first.job.stats).toEqual({ framesEncoded: 1050, framesCopied: 0, framesCached: 0 });

    const second = await client.run('render', titled('Summer'));
    expect(second.job.stats).toEqual({ framesEncoded: 50, framesCopied: 0, framesCached: 1000 });
    expect(numbersOf(second.paths[0]).slice(0, 1000)).toEqual(count(0, 1000));
    expect(second.job.outputs[0].sha256).not.toBe(first.job.outputs[0].sha256);
  });

  it('are reused for a file that is sent again, never for another account, and made again if their objects are lost', async () => {
    const transcode = (by = client) =>
      by.run('transcode', { source: 'numbered-4.mp4', files: [numbered(4)], outputs: [{ width: 96 }] });
    await using other = await connectTo(await stack.newAccount());
    const encoded = [await transcode(), await transcode(), await transcode(other)].map(
      ({ job }) => job.stats.framesEncoded,
    );
    expect(encoded).toEqual([100, 0, 100]);

    await stack.database.cacheEntry.updateMany({
      where: { accountId: account.accountId },
      data: { objectKey: 'cache/lost' },
    });
    const { job, paths } = await transcode();
    expect([job.stats.framesEncoded, numbersOf(paths[0])]).toEqual([100, count(0, 100)]);
  });
});

describe('a large source', () => {
  let large;
  beforeAll(() => {
    large = make(
      'large.mp4',
      lavfi(counter(160), BT709),
      H264,
      '-g 25 -x264-params nal-hrd=cbr:filler=1 -b:v 8M -minrate 8M -maxrate 8M -bufsize 2M',
    );
  });

  it('is read by range, and a cut in storage never leaves the picture short', async () => {
    const source = await add(large);
    // Probing left its blocks on a worker's disk.
    await Promise.all(WORKERS.map((name) => stack.restart(name)));
    let received = 0;
    fault = (chunk, direction) => void (received += direction === 'down' ? chunk.length : 0);
    const cut = await client.run('transcode', { source, from: 100, to: 102 });
    expect(numbersOf(cut.paths[0])).toEqual(count(2500, 50));
    const copied = await client.run('transcode', { source, from: 100, to: 102, outputs: [{ quality: 'master' }] });
    expect([copied.job.stats.framesCopied > 0, numbersOf(copied.paths[0])]).toEqual([true, count(2500, 50)]);
    // Each of the two workers may fetch the first block, the last, and up to three at the cut.
    expect(received).toBeLessThan(statSync(large).size / 2);

    // Storage goes away in the middle of the read, for longer than the reader's own retries.
    let [cuts, passed] = [0, 0];
    fault = (chunk, direction) =>
      direction === 'down' && (passed += chunk.length) > 6e6 && ++cuts < 5 ? 'cut' : 'pass';
    const { paths } = await client.run('transcode', { source, from: 144 });
    expect([cuts >= 5, numbersOf(paths[0])]).toEqual([true, count(3600, 400)]);
  });
});

describe('faults', () => {
  it('a cancel stops ffmpeg on every worker within 2 s, and is final', async () => {
    const jobId = await start('render', { timeline: ENDLESS, outputs: [{ quality: 'master' }] });
    await until(() => WORKERS.every((name) => ffmpegsOf(name).length > 0));
    await client.run('cancel_job', { jobId });
    await until(() => WORKERS.flatMap(ffmpegsOf).length === 0, 2000);
    // Work that comes after it shows that its remaining steps were dropped.
    await client.run('render', { timeline: { width: 64, height: 64, scenes: [{}] } });
    expect([(await finish(jobId)).job.state, await stepsOf(jobId, { state: { in: ['waiting', 'running'] } })]).toEqual([
      'cancelled',
      [],
    ]);
  });

  it('another account’s short job overtakes a long one', async () => {
    const jobId = await start('render', { timeline: ENDLESS });
    await until(async () => (await stepsOf(jobId, { state: 'running' })).length === 2);
    await using other = await connectTo(await stack.newAccount());
    await other.run('render', { timeline: { width: 64, height: 64, scenes: [{}] } });
    expect((await stepsOf(jobId, { state: 'done' })).length).toBeLessThan(8);
    await client.run('cancel_job', { jobId });
  });

  it('a killed worker takes its ffmpeg with it, a stopped one costs no attempt, and a flushed Valkey loses nothing', async () => {
    const jobId = await start('render', await longRender());
    const [orphan] = await until(() => WORKERS.every((name) => ffmpegsOf(name).length > 0) && ffmpegsOf('worker-1'));
    stack.process('worker-1').signal('SIGKILL');
    await until(() => stateOf(orphan) === undefined, 1000);
    await stack.process('worker-2').stop('SIGTERM');
    const valkey = new Redis(stack.settings.REDIS_URL);
    await valkey.flushall();
    valkey.disconnect();
    await stack.restart('worker-2');

    const { job, paths } = await finish(jobId);
    expect([job.state, numbersOf(paths[0])]).toEqual(['succeeded', count(0, 1000)]);
    expect((await stepsOf(jobId, { attempts: { gt: 1 } })).length).toBeLessThanOrEqual(1);
  });
});
