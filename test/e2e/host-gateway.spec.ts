import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { startCli } from '../support/cli.js';
import { connectTo, sharedStack, tempFolder, until } from '../support/index.js';
import { clip, noise, secondsOf } from './mcp-media.js';

const stack = sharedStack();
let running, gateway;

beforeAll(async () => {
  const env = { RENDERHALL_HOME: tempFolder(), RENDERHALL_URL: stack.url, RENDERHALL_API_KEY: stack.apiKey };
  running = startCli(['gateway', '--port', '0'], env);
  const [, url, keyFile] = await until(() => /MCP address +(\S+)\n +Key +in (\S+)\n/.exec(running.output.stdout));
  gateway = { url, apiKey: readFileSync(keyFile, 'utf8') };
});

afterAll(async () => {
  running.child.kill();
  await Promise.all([running.ended, stack.stop()]);
});

it('R1: runs the main job, with a file sent inline, one whole and one by tus', async () => {
  await using client = await connectTo(gateway);
  const files = [clip(), noise(1_200_000, 'whole.wav'), noise(8_500_000, 'tus.wav')].map(({ path }) => path);
  const audio = ['whole.wav', 'tus.wav'].map((source) => ({ source }));
  const tasks = [];
  const args = { files, timeline: { scenes: [{ source: 'take.mp4', duration: 1 }], audio } };
  const { job, paths } = await client.run('render', args, { onTask: ({ taskId }) => void tasks.push(taskId) });

  const bytes = readFileSync(paths[0]);
  expect(tasks).toContain(job.jobId);
  expect(createHash('sha256').update(bytes).digest('hex')).toBe(job.outputs[0].sha256);
  expect(secondsOf(bytes)).toBeCloseTo(1, 0);
});

it('serves a 2025 client, with its progress notes', async () => {
  const client = new Client({ name: 'host', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${gateway.apiKey}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(gateway.url), { requestInit }));
  const notes = [];
  const timeline = { width: 160, height: 90, scenes: [{ background: 'olive', duration: 0.5 }] };
  const options = { onprogress: (note) => notes.push(note) };
  const result = await client.callTool(
    { name: 'render', arguments: { timeline, waitSeconds: 50 } },
    undefined,
    options,
  );
  await client.close();
  expect(result.structuredContent).toMatchObject({ state: 'succeeded' });
  expect(notes).not.toEqual([]);
});

it('R7: listens on loopback, and takes only its own key, which the server does not take', async () => {
  const status = async (url, key) =>
    (await fetch(url, { method: 'POST', headers: { authorization: `Bearer ${key}` } })).status;
  expect(gateway.url).toMatch(/^http:\/\/127.0.0.1:/);
  expect([await status(gateway.url, stack.apiKey), await status(stack.url, gateway.apiKey)]).toEqual([401, 401]);
  expect(running.output.stdout).not.toContain(gateway.apiKey);
});
