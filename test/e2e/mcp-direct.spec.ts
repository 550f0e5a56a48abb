import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { toDigest } from '@renderhall/mcp-files';
import { connectTo } from '../support/index.js';
import { startProxy } from '../support/tcp-proxy.js';
import { noise } from './mcp-media.js';
import { useSharedServer } from './mcp-server.js';
import { bytesAt, caller, fileInput, sha256 } from './mcp-wire.js';

// The bucket's public address is a proxy, which counts the bytes that bypass the API and can cut them off.
const server = useSharedServer();
const passed = { up: 0, down: 0, cutAt: Infinity };
let bucket, replica, account;
beforeAll(async () => {
  bucket = await startProxy(server.settings.S3_ENDPOINT, (chunk, direction) =>
    (passed[direction] += chunk.length) > passed.cutAt ? 'cut' : 'pass',
  );
  replica = await server.startReplica({ S3_PUBLIC_URL: bucket.url });
  account = caller(replica.url, (await server.newAccount()).apiKey);
});
afterAll(async () => {
  bucket[Symbol.dispose]();
  await replica.stop();
});

const connectDirect = () => connectTo({ url: replica.url, apiKey: account.token }, { allowedOrigins: [bucket.url] });
const put = async ({ url }, body) => (await fetch(url, { method: 'PUT', body })).status;
const jobOf = ({ result }) => account.tool('get_job', { jobId: result.taskId, waitSeconds: 30 });

it('sends a file up and down without the API, and hashes it in a worker', async () => {
  const file = noise(9e6);
  await using client = await connectDirect();
  const [{ assetId, sha256: hash }] = (await client.run('add_media', { files: [file.path] })).job.outputs;
  const { paths } = await client.run('download_media', { assetId });
  expect([hash, sha256(readFileSync(paths[0]))]).toEqual([sha256(file.bytes), hash]);
  expect(Math.min(passed.up, passed.down)).toBeGreaterThan(9e6);
  expect((await account.tool('download_media', { assetId, link: true })).url).not.toContain(bucket.url);
});

it('S14: takes only the declared size, and nothing once the retry has come', async () => {
  const { target, retry } = await account.begin('add_media', { files: [fileInput('note.txt', 'abc')] });
  expect(target).toMatchObject({ credentials: 'omit', url: expect.stringContaining(bucket.url) });
  expect(await put(target, 'abcd')).toBe(403);
  expect((await retry()).result.structuredContent.error.code).toBe('UPLOAD_INCOMPLETE');
  expect(await put(target, 'abc')).toBe(200);
  const [{ assetId }] = (await jobOf(await retry())).outputs;
  expect(await put(target, 'xyz')).toBe(404);
  expect(String(await bytesAt((await account.tool('get_media', { assetId })).url))).toBe('abc');
});

it('S11: fails the job if the digest differs', async () => {
  const files = [fileInput('note.txt', 'abc', { digest: toDigest(sha256('abd')) })];
  const { target, retry } = await account.begin('add_media', { files });
  await put(target, 'abc');
  expect((await jobOf(await retry())).error).toEqual({
    code: 'UPLOAD_INCOMPLETE',
    message: expect.stringContaining('digest'),
  });
});

it('keeps a file that is too large for one part on the API', async () => {
  const { target } = await account.begin('add_media', { files: [fileInput('long.mov', '', { size: 6e9 })] });
  expect(target.path).toMatch(/^\/uploads\//);
});

it('turns to the resumable upload when the direct one breaks', async () => {
  const file = noise(9e6);
  Object.assign(passed, { up: 0, cutAt: 1e6 });
  await using client = await connectDirect();
  expect((await client.run('add_media', { files: [file.path] })).job.outputs[0].sha256).toBe(sha256(file.bytes));
  expect(passed.up).toBeLessThan(2e6);
});
