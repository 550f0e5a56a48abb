import { readFile } from 'node:fs/promises';
import { expect, it } from '@jest/globals';
import { connect, listedDownloads } from '../index.js';
import { folderServer, ORDERS } from '../testing/folder-server.js';
import { afterTest, localFile, tempFolder } from '../testing/loopback.js';
import { DONE, scripted } from '../testing/scripted-server.js';

const now = new Date().toISOString();
const task = (more) => ({
  taskId: 't',
  status: 'working',
  createdAt: now,
  lastUpdatedAt: now,
  ttlMs: null,
  pollIntervalMs: 1,
  ...more,
});
const inTurn =
  (...answers) =>
  (message, { response }) => {
    const answer = answers.shift();
    return answer.call?.(null, response) ?? answer;
  };
const created = task({ resultType: 'task' });

async function convert(options) {
  const { url } = await folderServer({ work: (handle, result) => handle.complete(result) });
  const client = await connect({ url, token: 'ann', approve: () => true, ...options });
  afterTest(() => client.close());
  return { client, result: await client.callTool('convert', { file: await localFile('more than fits inline') }) };
}

it('S8, S16: takes a local file through an upload and a task to a saved download', async () => {
  const { client, result } = await convert();
  const [{ path }] = await client.saveDownloads(result, await tempFolder());
  expect(await readFile(path, 'utf8')).toBe(ORDERS);
});

it('S16: a task lists no download if its first call did not declare them', async () => {
  expect(listedDownloads((await convert({ declare: { upload: {} } })).result)).toEqual([]);
});

it('T9: polls at the latest interval and reports each status', async () => {
  const answer = inTurn(
    created,
    task({ statusMessage: 'Half', pollIntervalMs: 200 }),
    task({ status: 'completed', result: DONE }),
  );
  const { client, messages } = await scripted({ answer });
  const seen = [];
  expect(await client.callTool('slow', {}, { onTask: ({ statusMessage }) => void seen.push(statusMessage) })).toEqual(
    DONE,
  );
  expect(seen).toEqual([undefined, 'Half', undefined]);
  expect(messages.at(-1).at - messages.at(-2).at).toBeGreaterThanOrEqual(195);
});

it('keeps polling through an outage', async () => {
  const answer = inTurn(
    created,
    (response) => response.destroy(),
    (response) => response.writeHead(429).end(),
    task({ status: 'completed', result: DONE }),
  );
  expect(await (await scripted({ answer })).client.callTool('slow')).toEqual(DONE);
});

it.each([
  ['is cancelled', task({ status: 'cancelled' }), 'was cancelled'],
  ['fails', task({ status: 'failed', error: { code: -32603, message: 'It broke' } }), 'It broke'],
  ['is malformed', task({ status: 'paused' }), 'Invalid result'],
  ['is gone', { code: -32602, message: 'Task not found' }, 'Task not found'],
])('throws if the task %s', async (_, last, message) => {
  await expect((await scripted({ answer: inTurn(created, last) })).client.callTool('slow')).rejects.toThrow(message);
});

it('stops polling once its client is closed', async () => {
  const { client } = await scripted({ answer: inTurn(created) });
  await expect(client.callTool('slow', {}, { onTask: () => client.close() })).rejects.toThrow('Not connected');
});

it('cancels the task when aborted', async () => {
  const { client, messages } = await scripted({ answer: inTurn(created, {}) });
  const cancel = new AbortController();
  const call = client.callTool('slow', {}, { signal: cancel.signal, onTask: () => cancel.abort(new Error('Stop')) });
  await expect(call).rejects.toThrow('Stop');
  expect(messages.at(-1)).toMatchObject({ method: 'tasks/cancel', taskId: 't' });
});
