import { randomBytes } from 'node:crypto';
import { appendFile } from 'node:fs/promises';
import { describe, expect, it } from '@jest/globals';
import { toDigest } from '../index.js';
import { sha256 } from '../testing/folder-server.js';
import { localFile } from '../testing/loopback.js';
import { FILES } from '../testing/raw-rpc.js';
import { askFor, DONE, scripted } from '../testing/scripted-server.js';

const NOT_RUN = {
  outcome: 'not-run',
  message: expect.stringMatching(/did not run, though the server may have stored/),
};
const two = async () => ({ first: await localFile('abc'), second: await localFile('second file') });
const one = async () => ({ file: await localFile('abc') });

describe('before the call', () => {
  it('C1: declares the same settings on every request', async () => {
    const { client, messages } = await scripted({ answer: askFor({ path: '/in' }) });
    await client.client.listTools();
    await client.callTool('save', await one());
    const declared = messages
      .slice(1)
      .map(({ _meta }) => _meta['io.modelcontextprotocol/clientCapabilities'].extensions[FILES]);
    expect(declared).toEqual(Array(3).fill({ upload: {}, download: {} }));
  });

  it('C2: sends inline only what fits in all, and an empty file with no data', async () => {
    const settings = { upload: {}, maxInlineBytes: 12 };
    const { client, calls } = await scripted({ settings, answer: askFor({ fileId: 'file-2', path: '/in' }) });
    await client.callTool('save', { files: [...Object.values(await two()), await localFile('')] });
    const file = { name: 'notes.txt', mimeType: 'text/plain' };
    expect(calls()[0].arguments.files).toEqual([
      { id: 'file-1', ...file, size: 3, data: btoa('abc'), digest: toDigest(sha256('abc')) },
      { id: 'file-2', ...file, size: 11 },
      { id: 'file-3', ...file, size: 0 },
    ]);
  });

  it.each([
    ['C2: the server has no extension', { settings: null }],
    ['C2: the server has an unknown revision', { settings: { upload: {}, revision: 'next' } }],
    ['C2: the file does not fit and the server has no upload', { settings: { maxInlineBytes: 2 } }],
    ['C3: consent is refused', { approve: () => false }],
  ])('%s, so nothing is sent', async (_, options) => {
    const { client, calls } = await scripted({ answer: () => DONE, ...options });
    await expect(client.callTool('save', await one())).rejects.toMatchObject(NOT_RUN);
    expect(calls()).toEqual([]);
  });

  it('C2: refuses two files with one id', async () => {
    const { client } = await scripted({ answer: () => DONE });
    const file = await localFile('abc', { id: 'same' });
    await expect(client.callTool('save', { files: [file, file] })).rejects.toThrow('Two files have the id same');
  });

  it('C3: asks consent for the files and the server, and only if there are files', async () => {
    const asked = [];
    const { client, origin } = await scripted({ answer: () => DONE, approve: (request) => asked.push(request) > 0 });
    const args = await one();
    await client.callTool('list', {});
    await client.callTool('save', args);
    expect(asked).toEqual([{ tool: 'save', files: [args.file], server: origin }]);
  });
});

describe('the transfer', () => {
  it('C5, C6, C9: matches targets by id, sends the bare bytes, then retries the same call', async () => {
    const answer = askFor({ fileId: 'file-2', path: '/b', headers: { 'Content-Type': 'x/y' } }, { path: '/a' });
    const { client, calls, transfers } = await scripted({ answer });
    expect(await client.callTool('save', await two())).toMatchObject(DONE);

    const sent = transfers.map(({ method, url, headers, body }) => [
      url,
      method,
      headers['content-length'],
      headers['content-type'],
      `${body}`,
    ]);
    expect(sent.sort(([a], [b]) => a.localeCompare(b))).toEqual([
      ['/mcp/a', 'PUT', '3', undefined, 'abc'],
      ['/mcp/b', 'PUT', '11', 'x/y', 'second file'],
    ]);
    const [first, retry] = calls();
    expect(retry).toMatchObject({ name: 'save', arguments: first.arguments, requestState: 'opaque state' });
    expect(retry.id).not.toBe(first.id);
  });

  it.each([
    ['misses a file', [{ path: '/a' }]],
    ['repeats a file', [{ path: '/a' }, { path: '/b' }, { fileId: 'file-2', path: '/c' }]],
    ['names another file', [{ path: '/a' }, { fileId: 'other', path: '/b' }]],
    ['has one bad target among good ones', [{ path: '/a' }, { fileId: 'file-2', path: '/../b' }]],
  ])('C5: sends nothing if the request %s', async (_, targets) => {
    const { client, calls, transfers } = await scripted({ answer: askFor(...targets) });
    await expect(client.callTool('save', await two())).rejects.toMatchObject(NOT_RUN);
    expect([calls().length, transfers]).toEqual([1, []]);
  });

  it('C6: streams a file of many chunks and reports its progress', async () => {
    const bytes = randomBytes(3_500_000);
    const { client, transfers } = await scripted({ answer: askFor({ path: '/a' }) });
    const progress = [];
    await client.callTool(
      'save',
      { file: await localFile(bytes) },
      { onProgress: ({ bytes }) => progress.push(bytes) },
    );
    expect(transfers[0].body.equals(bytes)).toBe(true);
    expect([progress.length, progress.at(-1)]).toEqual([4, bytes.length]);
  });

  it('C6, C10: never completes the upload of a file that has changed', async () => {
    const { client, transfers } = await scripted({ answer: askFor({ path: '/a' }) });
    const args = await one();
    await appendFile(args.file.path, 'more');
    await expect(client.callTool('save', args)).rejects.toThrow('changed while it was being sent');
    expect(transfers).toEqual([]);
  });

  it.each([
    ['nested\\other/ordérs"\r\n.txt', 'text/plain', 'ordérs%22%0D%0A.txt', 'text/plain'],
    ['a/..', 'text/plain\r\nX: y', 'file', 'application/octet-stream'],
  ])('C7: posts a form with the fields in order and the file %j last', async (name, mimeType, filename, type) => {
    const form = {
      fields: [
        { name: 'z', value: '1' },
        { name: 'a', value: 'é' },
      ],
      fileField: 'upload',
    };
    const { client, transfers } = await scripted({ answer: askFor({ path: '/a', method: 'POST', form }) });
    await client.callTool('save', { file: await localFile('form bytes', { name, mimeType }) });

    const [{ headers, body }] = transfers;
    const [, boundary] = /^multipart\/form-data; boundary=([0-9a-f]{48})$/.exec(headers['content-type']);
    const part = `--${boundary}\r\nContent-Disposition: form-data; name=`;
    expect(`${body}`).toBe(
      `${part}"z"\r\n\r\n1\r\n${part}"a"\r\n\r\né\r\n` +
        `${part}"upload"; filename="${filename}"\r\nContent-Type: ${type}\r\n\r\nform bytes\r\n--${boundary}--\r\n`,
    );
    expect(Number(headers['content-length'])).toBe(body.length);
  });

  it('C8: repeats a PUT that failed', async () => {
    const transfer = (request, response, count) => (count === 1 ? response.destroy() : response.end());
    const { client, transfers } = await scripted({ answer: askFor({ path: '/a' }), transfer });
    await client.callTool('save', await one());
    expect(transfers.map(({ body }) => `${body}`)).toEqual(['abc', 'abc']);
  });

  it.each([
    ['C8, C10: a PUT that keeps failing', { path: '/a' }, 503, 2],
    ['C8: a POST that fails', { path: '/a', method: 'POST' }, 503, 1],
    ['C8: an expired target', { path: '/a', expiresAt: '2020-01-01T00:00:00Z' }, 204, 0],
    ['G11: a redirect', { path: '/a' }, 307, 1],
    ['G11: a challenge to sign in', { path: '/a' }, 401, 1],
  ])('%s ends the call with no retry', async (_, target, status, attempts) => {
    const transfer = (request, response) => response.writeHead(status, { location: '/elsewhere' }).end();
    const { client, calls, transfers } = await scripted({ answer: askFor(target), transfer });
    await expect(client.callTool('save', await one(), { retries: 1 })).rejects.toMatchObject(NOT_RUN);
    expect([calls().length, transfers.length]).toEqual([1, attempts]);
  });

  it('C10, S19: one failure stops the other transfers, and the error holds no target or state', async () => {
    const transfer = (request, response, count) => count === 2 && response.writeHead(403).end();
    const answer = askFor({ path: '/secret-a' }, { fileId: 'file-2', path: '/secret-b' });
    const { client } = await scripted({ answer, transfer });
    const error = await client.callTool('save', await two()).catch((error) => error);
    expect(error.message).toMatch(/^notes.txt: The target answered HTTP 403. The tool did not run/);
    expect(error.stack + error.cause.stack).not.toMatch(/secret|opaque/);
  });

  it('C10: a cancel ends the call with no retry', async () => {
    const cancel = new AbortController();
    const { client, calls } = await scripted({ answer: askFor({ path: '/a' }), transfer: () => cancel.abort() });
    await expect(client.callTool('save', await one(), { signal: cancel.signal })).rejects.toMatchObject(NOT_RUN);
    expect(calls()).toHaveLength(1);
  });
});

describe('the retry', () => {
  it('C11: a second upload request fails the call', async () => {
    const { client, calls, transfers } = await scripted({ answer: (_, server) => askFor({ path: '/a' })({}, server) });
    await expect(client.callTool('save', await one())).rejects.toThrow('a second time');
    expect([calls().length, transfers.length]).toEqual([2, 1]);
  });

  it('C12: is sent again after a 429, which shows that it was not processed', async () => {
    const answer = (call, server) =>
      calls().length === 2 ? server.response.writeHead(429).end() : askFor({ path: '/a' })(call, server);
    const { client, calls, transfers } = await scripted({ answer });
    expect((await client.callTool('save', await one())).content[0].text).toBe('Done.');
    expect([calls().length, transfers.length]).toEqual([3, 1]);
  });

  it.each([
    ['gets -32602', () => ({ code: -32602, message: 'Bad state' })],
    ['goes unanswered', (response) => response.destroy()],
    [
      'gets a stream that ends early',
      (response) => response.setHeader('content-type', 'text/event-stream').end(':\n\n'),
    ],
    ['gets HTTP 503', (response) => response.writeHead(503).end()],
  ])('C12: has an unknown outcome if it %s, and is not sent again', async (_, onRetry) => {
    const answer = (call, server) =>
      call.requestState ? onRetry(server.response) : askFor({ path: '/a' })(call, server);
    const { client, calls } = await scripted({ answer });
    await expect(client.callTool('save', await one())).rejects.toMatchObject({ outcome: 'unknown' });
    expect(calls()).toHaveLength(2);
  });
});
