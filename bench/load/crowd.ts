// One account has as many jobs waiting as it may, while 1,000 clients poll, 50 upload, and another sends short jobs.
// Usage: [JOBS=10000] [MINUTES=5] npm run bench:load -- crowd
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LocalFile } from '@renderhall/mcp-files';
import { Client } from 'undici';
import { requestFor } from '../../libs/mcp-files/src/testing/raw-rpc.js';
import { ffmpeg, median, megabytesNow, sampleEvery, sha256Of, timed } from '../support/measure.js';
import { clientFor, pollOf, startStack } from '../support/stack.js';

const [JOBS, MINUTES] = [Number(process.env.JOBS ?? 10_000), Number(process.env.MINUTES ?? 5)];
const [CALLERS, POLLERS, UPLOADERS] = [16, 1000, 50];

await using stack = await startStack({ RENDERHALL_MAX_WAITING_JOBS: `${JOBS}` });
const [busy, other] = [await stack.newAccount(), await stack.newAccount()];
await using uploader = await stack.newClient();
await using hurried = await clientFor(other);
const connections = Array.from({ length: POLLERS }, () => new Client(stack.origin));
const send = async (n: number, request: ReturnType<typeof requestFor>) =>
  (await (await connections[n]!.request({ path: '/mcp', ...request })).body.json()) as any;
const many = (length: number, work: (n: number) => Promise<unknown>) =>
  Promise.all(Array.from({ length }, (_, n) => work(n)));

let colours = 0;
/** No two are alike, so none is cached. */
function fade(width: number) {
  const background = `#${(++colours).toString(16).padStart(6, '0')}`;
  return {
    width,
    height: (width * 9) / 16,
    scenes: [{ background }, { background: 'white', transition: { duration: 3 } }],
  };
}

const jobIds: string[] = [];
const [fillSeconds] = await timed(() =>
  many(CALLERS, async (n) => {
    for (;;) {
      const call = { name: 'render', arguments: { timeline: fade(1280), waitSeconds: 0 } };
      const { result } = await send(n, requestFor('tools/call', call, { token: busy.apiKey }));
      if (result.isError) return assert.equal(result.structuredContent.error.code, 'LIMIT_EXCEEDED');
      jobIds.push(result.structuredContent.jobId);
    }
  }),
);

const path = join(stack.home, 'noise.wav');
ffmpeg('-f', 'lavfi', '-i', 'anoisesrc=d=125', '-ac', '2', path);
const [file, digest] = [await LocalFile.open(path), await sha256Of(path)];

/** Gives the wait that the server asks for. */
async function poll(n: number): Promise<number> {
  const answer = await send(n, pollOf(jobIds.at(-1 - (n % jobIds.length))!, busy.apiKey));
  assert(answer.result?.status, JSON.stringify(answer));
  return answer.result.pollIntervalMs ?? 1000;
}
// A poller has had its connection since it started its job.
await many(POLLERS, poll);

const end = Date.now() + MINUTES * 60_000;
const errors: unknown[] = [];
/** Keeps `clients` at some work until the end. It gives the wait before its next round. This gives each round's seconds. */
async function repeat(clients: number, work: (n: number) => Promise<number>): Promise<number[]> {
  const times: number[] = [];
  await many(clients, async (n) => {
    for (let waitMs = n * 10; await sleep(waitMs).then(() => Date.now() < end);) {
      const [seconds, asked] = await timed(() => work(n).catch((error) => (errors.push(error), 1000)));
      times.push(seconds);
      waitMs = asked;
    }
  });
  return times;
}

using api = sampleEvery(1000, () => megabytesNow(stack.pidOf('api')));
using worker = sampleEvery(1000, () => megabytesNow(stack.pidOf('worker-1')));
const [polls, uploads, shortJobs] = await Promise.all([
  repeat(POLLERS, poll),
  repeat(UPLOADERS, async () => {
    const [{ assetId, sha256 } = {}] = (await uploader.run('add_media', { files: [file] })).outputs;
    assert.equal(sha256, digest);
    assert(!(await uploader.mcp.callTool('delete_media', { assetId })).isError);
    return 0;
  }),
  repeat(1, () => hurried.run('render', { timeline: fade(160) }).then(() => 3000)),
]);
await many(POLLERS, (n) => connections[n]!.close());

const [queueing] = await stack.database.$queryRaw<{ wait: number; overtaken: number; step: number }[]>`
  SELECT max(extract(epoch FROM short."startedAt" - short."dueAt"))::float AS wait,
    max((SELECT count(*) FROM "Step" WHERE "accountId" = ${busy.accountId} AND queue = short.queue
      AND "startedAt" BETWEEN short."dueAt" AND short."startedAt"))::int AS overtaken,
    (SELECT max(extract(epoch FROM "finishedAt" - "startedAt"))::float FROM "Step"
      WHERE "accountId" = ${busy.accountId} AND queue = 'encode') AS step
  FROM "Step" short WHERE "accountId" = ${other.accountId} AND queue = 'encode'`;
const spread = (times: number[]) =>
  `${times.length}: ${median(times).toFixed(2)} s, at most ${times.reduce((a, b) => Math.max(a, b)).toFixed(2)}`;
const byMinute = (samples: number[]) =>
  [...Map.groupBy(samples, (_, n) => Math.floor((n * MINUTES) / samples.length)).values()]
    .map((some) => Math.round(Math.max(...some)))
    .join(', ');
const failures = {
  errors: errors.length,
  'failed jobs': await stack.database.job.count({ where: { state: 'failed' } }),
  'steps run twice': await stack.database.step.count({ where: { attempts: { gt: 1 } } }),
};
console.table({
  'jobs admitted': `${jobIds.length} in ${fillSeconds.toFixed(0)} s`,
  'waiting at the end': await stack.database.job.count({ where: { finishedAt: null } }),
  polls: spread(polls),
  'uploads of 24 MB': spread(uploads),
  'short jobs': spread(shortJobs),
  'a short job’s longest wait for a slot, s': queueing!.wait.toFixed(1),
  'most steps that started meanwhile': queueing!.overtaken,
  'the backlog’s longest step, s': queueing!.step.toFixed(1),
  'API’s peak in each minute, MB': byMinute(api.samples),
  'worker’s peak in each minute, MB': byMinute(worker.samples),
  ...failures,
});
assert(
  Object.values(failures).every((count) => count === 0),
  errors[0] as Error | undefined,
);
