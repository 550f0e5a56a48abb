import { once } from 'node:events';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { listen } from '../testing/loopback.js';
import { shapeOf } from './json-shape.js';
import { readJson } from './request-body.js';

const echo = (limits) =>
  listen((incoming, response) =>
    readJson(incoming, { maxBytes: 1e6, ...limits }).then(
      (value) => response.end(JSON.stringify(value)),
      ({ status, message }) => response.writeHead(status).end(message),
    ),
  );
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

it.each([
  ['a byte order mark', { body: '\uFEFF["é"]' }, 200, '["é"]'],
  ['the deepest nesting', { body: nested(64) }, 200, nested(64)],
  ['deeper nesting', { body: nested(65) }, 400, 'nested 65 deep'],
  ['too many values', { body: JSON.stringify(Array(250_001).fill(0)) }, 413, '250001 values'],
  ['too many bytes', { body: ' '.repeat(1e6 + 1) }, 413, 'limit of 1000000 bytes'],
  ['too many bytes, in chunks', { body: ReadableStream.from([Buffer.alloc(2e6)]) }, 413, 'limit of 1000000 bytes'],
  ['compression', { body: gzipSync('[]'), headers: { 'content-encoding': 'gzip' } }, 415, 'Content-Encoding'],
  ['Latin-1', { body: Buffer.from('["é"]', 'latin1') }, 400, 'not JSON in UTF-8'],
])('answers a body with %s', async (_, init, status, said) => {
  const response = await fetch(await echo(), { method: 'POST', duplex: 'half', ...init });
  expect([response.status, await response.text()]).toEqual([status, expect.stringContaining(said)]);
});

it('gives up on a body that never ends', async () => {
  const sending = request(await echo({ timeoutMs: 50 }), { method: 'POST' }).on('error', () => {});
  sending.write('[');
  const [response] = await once(sending, 'response');
  expect([response.statusCode, await text(response)]).toEqual([408, 'The whole body must arrive within 0.05 s.']);
});

it('measures any JSON as a walk of it does, whatever its strings hold', async () => {
  function walk(value) {
    if (typeof value !== 'object' || value === null) return { depth: 0, values: 0 };
    const inner = Object.values(value).map(walk);
    const values = inner.reduce((sum, each) => sum + each.values, Math.max(1, inner.length));
    return { depth: 1 + Math.max(0, ...inner.map(({ depth }) => depth)), values };
  }
  const json = fc.jsonValue({ stringUnit: fc.constantFrom(...'"\\,[]{}aé'.split('')) });
  await fc.assert(
    fc.property(json, (value) => expect(shapeOf(Buffer.from(JSON.stringify(value)))).toEqual(walk(value))),
    { seed: 1, numRuns: 500 },
  );
});
