import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fuzz, refused } from '../../../timeline/src/testing/fuzz.js';
import { ComfyUi } from './comfyui.js';
import { Fal } from './fal.js';
import { Replicate } from './replicate.js';

let reply = { status: 200, body: '' };
const server = createServer((_, response) => response.writeHead(reply.status).end(reply.body));
let url;
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  url = `http://127.0.0.1:${server.address().port}`;
});
afterAll(() => server.close());

const { signal } = new AbortController();

it.each([
  ['fal', () => new Fal('key', url, url)],
  ['Replicate', () => new Replicate('key', url)],
  ['ComfyUI', () => new ComfyUi(url)],
])('gives any reply of %s a state or a clear error', async (_, adapterOf) => {
  const odd = (...values) =>
    fc.oneof({ arbitrary: fc.constantFrom(...values), weight: 9 }, fc.jsonValue({ maxDepth: 2 }));
  const file = { filename: 'a.png', subfolder: '', type: 'output' };
  const run = fc.record({
    status: fc.record({
      status_str: odd('success', 'error'),
      messages: odd([], [['error', { exception_message: 7 }]]),
    }),
    outputs: odd({}, { 9: { images: [file], text: [null] } }),
  });
  const [id, address] = [odd('own', 'constructor', '\ud800', '../a'), odd(`${url}/a`, 'mailto:a', `${url}/\0`)];
  const body = fc.oneof(
    fc.record({ id, prompt_id: id, status_url: address, response_url: address, cancel_url: address }),
    fc.record({
      status: odd('COMPLETED', 'IN_QUEUE', 'succeeded', 'failed'),
      output: odd([`${url}/a`]),
      error: odd(null, 'No'),
    }),
    fc.record({ queue_running: odd([], [[1, 'own']]), queue_pending: odd([], [[]]), own: run }),
  );
  await fuzz(
    fc.asyncProperty(fc.constantFrom(200, 200, 200, 200, 302, 422, 429, 500), body, async (status, json) => {
      reply = { status, body: JSON.stringify(json) };
      const handle = await adapterOf().submit('a/b', {}, signal).catch(refused);
      expect(Object.values(handle ?? {}).filter((part) => !/^[!-~]+$/.test(part))).toEqual([]);
      const polled = await adapterOf().poll({ id: 'own', status: '/s', result: '/r' }, signal).catch(refused);
      const texts = [...(polled?.urls ?? []), ...(polled && 'reason' in polled ? [polled.reason] : [])];
      expect(texts.filter((text) => typeof text !== 'string')).toEqual([]);
    }),
    30,
  );
});

it('reads a reply that is nested without end, and gives up on one that is too long', async () => {
  const poll = () => new Replicate('key', url).poll({ id: 'own' }, signal);
  reply = { status: 200, body: `{"status":"succeeded","output":${'['.repeat(50_000)}${']'.repeat(50_000)}}` };
  expect(await poll()).toEqual({ state: 'done', urls: [] });
  reply = { status: 200, body: `{"status":"starting"${' '.repeat(65e6)}}` };
  await expect(poll()).rejects.toThrow('Replicate gave an answer that could not be read.');
});
