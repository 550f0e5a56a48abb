import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli } from '../support/cli.js';
import { connectTo, sharedStack, tempFolder } from '../support/index.js';
import { clip, secondsOf } from './mcp-media.js';

const stack = sharedStack();
afterAll(() => stack.stop());

const take = clip();
const folder = tempFolder();
let account, added, assetId;
const cli = (...args) => runCli(args, { RENDERHALL_URL: account.url, RENDERHALL_API_KEY: account.apiKey }, folder);
const printed = async (...args) => (await cli(...args)).stdout.trim();

beforeAll(async () => {
  account = await stack.newAccount();
  added = await printed('add-media', take.path);
  assetId = added.split(' ')[0];
});

it.concurrent('has a command for every tool', async () => {
  await using client = await connectTo(account);
  const help = await printed('--help');
  for (const { name } of (await client.mcp.client.listTools()).tools)
    expect(help).toContain(`  ${name.replaceAll('_', '-')} `);
});

it.concurrent('adds, lists and downloads an asset', async () => {
  expect(added).toMatch(/^ast_\w+ +\d+KB +2(\.\d+)? s +160x90 +take.mp4$/);
  expect(await printed('list-media', 'take')).toMatch(new RegExp(`^${assetId} +ready`, 'm'));
  expect(readFileSync(await printed('download-media', assetId, '-o', 'copy.mp4'))).toEqual(take.bytes);
});

it.concurrent('waits for an upload, then deletes it', async () => {
  const upload = JSON.parse(await printed('create-upload', 'notes.txt', '--json'));
  const shown = printed('get-media', upload.assetId, '--wait');
  await fetch(upload.uploadUrl, { method: 'PUT', body: 'Some notes.' });
  expect(await shown).toMatch(/^state +ready$.*\n\nSome notes.$/ms);
  expect(await cli('delete-media', upload.assetId)).toMatchObject({ code: 0 });
  expect(await cli('get-media', upload.assetId)).toMatchObject({ code: 2, stdout: '' });
});

it.concurrent('leaves a transcode running, finds it and collects it', async () => {
  const flags = ['--from', '0.5', '--to', '0:01.5', '--loudness', '-16', '--format', 'wav', '--label', 'one second'];
  const jobId = await printed('transcode', take.path, ...flags, '--detach');
  expect(secondsOf(readFileSync(await printed('get-job', jobId, '-o', 'sound')))).toBeCloseTo(1, 1);
  expect(await printed('list-jobs', 'second')).toMatch(new RegExp(`^${jobId} +succeeded +transcode .* one second$`));
});

it.concurrent('saves the frames of an inspection', async () => {
  expect(await printed('inspect-media', assetId, '--at', '0.5,1', '-o', 'frames')).toMatch(/^loudness .*\.jpg$/s);
  const starts = readdirSync(join(folder, 'frames')).map((name) =>
    readFileSync(join(folder, 'frames', name)).readUInt16BE(),
  );
  expect(starts).toEqual([0xffd8, 0xffd8]);
});

it.concurrent('cancels a job, after which a wait for it exits with 1', async () => {
  await using client = await connectTo(account, { tasks: false });
  const timeline = { scenes: [{ duration: 600, layers: [{ text: 'Slow', fadeIn: 599 }] }] };
  const { job } = await client.run('render', { timeline, waitSeconds: 0 });
  expect(await printed('cancel-job', job.jobId)).toMatch(/^state +cancelled$/m);
  expect(await cli('get-job', job.jobId, '--wait')).toMatchObject({ code: 1 });
});

it.concurrent('exits with 2 for a URL that the server refuses', async () => {
  expect(await cli('add-media', `${stack.origin}/healthz`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('urls[0]'),
  });
});
