import { gzipSync } from 'node:zlib';
import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { connect, createRelay, RESUMABLE, toDigest } from '../index.js';
import { folderServer, ORDERS, sha256 } from '../testing/folder-server.js';
import { afterTest, listen, localFile, tempFolder } from '../testing/loopback.js';
import { FILES, post, rpc } from '../testing/raw-rpc.js';
import { askFor, DONE, scripted } from '../testing/scripted-server.js';

const capabilities = { extensions: { [FILES]: { upload: {}, download: {} } } };
const file = { id: 'file-1', name: 'a.txt', mimeType: 'text/plain', size: 3, digest: toDigest(sha256('abc')) };
const listing = (target) => ({ ...DONE, _meta: { [FILES]: { downloads: [{ ...file, id: undefined, ...target }] } } });
const OUT = { path: '/out', credentials: 'include' };

async function relayTo(upstream, options = {}) {
  const principal = ({ headers }) => /^Bearer (ann|bob)$/.exec(headers.authorization)?.[1];
  const relay = createRelay({ url: upstream, token: 'upstream-key', secret: 's'.repeat(32), principal, ...options });
  const url = `${await listen(relay)}/mcp`;
  const call = (params = {}, token = 'ann') =>
    rpc(url, 'tools/call', { name: 'save', arguments: { file }, ...params }, { capabilities, token });
  const use = ({ path }, { token = 'ann', headers = {}, ...init } = {}) =>
    fetch(url + path, { ...init, headers: { authorization: `Bearer ${token}`, ...headers } });
  const download = async (init) => use((await call()).result._meta[FILES].downloads[0], init);
  return { url, call, use, download };
}

async function relayed(script) {
  const server = await scripted(script);
  return { ...server, ...(await relayTo(`${server.origin}/mcp`)) };
}

it('R1: carries an upload, a task and the task’s download', async () => {
  const server = await folderServer({ work: (task, result) => task.complete(result) });
  const client = await connect({ url: (await relayTo(server.url)).url, token: 'ann', approve: () => true });
  afterTest(() => client.close());
  const result = await client.callTool('convert', { file: await localFile('more than fits inline') });
  expect([...server.staged.values()]).toMatchObject([{ stored: { sha256: sha256('more than fits inline') } }]);
  expect(readFileSync((await client.saveDownloads(result, await tempFolder()))[0].path, 'utf8')).toBe(ORDERS);
});

it.each([
  ['upload', askFor({ url: 'https://storage.invalid/in' })],
  ['download', () => listing({ url: 'https://storage.invalid/out', credentials: 'omit' })],
])('R1: holds an upstream %s target to the client’s rules', async (_direction, answer) => {
  const { result } = await (await relayed({ answer })).call();
  expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('allowedOrigins') }] });
  expect(JSON.stringify(result)).not.toMatch(/invalid\/|requestState/);
});

it('R2, R7: relays a url that takes a credential, and sends upstream its own credential alone', async () => {
  const target = (origin) => ({ url: `${origin}/in`, credentials: 'include', headers: { 'x-sum': '1' } });
  const { call, use, transfers, origin } = await relayed({ answer: askFor(target) });
  const { result } = await call();
  expect(JSON.stringify(result)).not.toMatch(new RegExp(`${origin}|x-sum|opaque`));
  expect((await use(result.uploads[0], { method: 'PUT', body: 'abc', headers: { cookie: 'a' } })).status).toBe(204);
  expect(transfers[0].headers).toMatchObject({ authorization: 'Bearer upstream-key', 'x-sum': '1' });
  expect(transfers[0].headers.cookie).toBeUndefined();

  const seen = [];
  const upstream = await listen(({ headers }, response) => seen.push(headers) && response.writeHead(401).end());
  expect(await (await relayTo(upstream)).call()).toMatchObject({ status: 502 });
  expect(seen).toMatchObject([{ authorization: 'Bearer upstream-key', 'mcp-name': 'save' }]);
});

it('R3: passes on only the settings that it implements, both ways', async () => {
  const { url, messages } = await relayed({ settings: { upload: { chunked: true }, maxInlineBytes: 5, more: {} } });
  const declared = { extensions: { [FILES]: { download: { zip: true }, more: {} }, other: {} } };
  const { result } = await rpc(url, 'server/discover', {}, { capabilities: declared, token: 'ann' });
  expect(result.capabilities.extensions).toEqual({ [FILES]: { upload: {}, maxInlineBytes: 5 } });
  expect(messages.at(-1)._meta['io.modelcontextprotocol/clientCapabilities']).toEqual({
    extensions: { [FILES]: { download: {} }, other: {} },
  });
});

it('R4: shows a form target without its form, and builds the body itself', async () => {
  const form = { fields: [{ name: 'policy', value: 'signed' }], fileField: 'upload' };
  const { call, use, transfers } = await relayed({ answer: askFor({ path: '/in', method: 'POST', form }) });
  const [target] = (await call()).result.uploads;
  expect(target).toEqual({ fileId: 'file-1', method: 'POST', path: expect.any(String), credentials: 'include' });
  await use(target, { method: 'POST', body: 'abc' });
  const sent = await new Response(transfers[0].body, { headers: transfers[0].headers }).formData();
  expect([sent.get('policy'), sent.get('upload').name, await sent.get('upload').text()]).toEqual([
    'signed',
    'a.txt',
    'abc',
  ]);
});

it.each([
  [503, 502],
  [403, 400],
  [307, 400],
])('R5: fails an upload that upstream answers with %i', async (status, told) => {
  const transfer = (_request, response) => response.writeHead(status).end();
  const { call, use } = await relayed({ answer: askFor({ path: '/in' }), transfer });
  expect((await use((await call()).result.uploads[0], { method: 'PUT', body: 'abc' })).status).toBe(told);
});

it.each(['abd', 'ab', 'abcd'])('R5, R6: lets %s through whole in neither direction', async (bytes) => {
  const up = await relayed({ answer: askFor({ path: '/in' }) });
  expect((await up.use((await up.call()).result.uploads[0], { method: 'PUT', body: bytes })).status).toBe(400);
  expect(up.transfers).toEqual([]);

  const down = await relayed({ answer: () => listing(OUT), transfer: (_request, response) => response.end(bytes) });
  await expect(down.download().then((response) => response.text())).rejects.toThrow(/terminated|fetch failed/);
});

it('R6: keeps size and digest, serves an encoded file decoded, and passes ranges on', async () => {
  const transfer = ({ headers }, response) =>
    headers.range
      ? response.writeHead(206, { 'content-range': 'bytes 1-2/3' }).end('bc')
      : response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('abc'));
  const { call, download } = await relayed({ answer: () => listing(OUT), transfer });
  expect((await call()).result._meta[FILES].downloads).toMatchObject([{ size: 3, digest: file.digest }]);
  expect(await (await download()).text()).toBe('abc');
  const part = await download({ headers: { range: 'bytes=1-' } });
  expect([part.status, part.headers.get('content-range'), await part.text()]).toEqual([206, 'bytes 1-2/3', 'bc']);
});

it('R7: keeps no state, so another instance with its secret serves its targets', async () => {
  const { call, origin } = await relayed({ answer: askFor({ path: '/in' }) });
  const [target] = (await call()).result.uploads;
  const statusWith = async (options) =>
    (await (await relayTo(`${origin}/mcp`, options)).use(target, { method: 'PUT', body: 'abc' })).status;
  expect([await statusWith({}), await statusWith({ secret: 't'.repeat(32) })]).toEqual([204, 403]);
});

it('R7: lets only the caller who got a state or a target use it', async () => {
  const { call, use, calls, transfers } = await relayed({ answer: askFor({ path: '/in' }) });
  const { uploads, requestState } = (await call()).result;
  expect((await use(uploads[0], { method: 'PUT', body: 'abc', token: 'bob' })).status).toBe(403);
  expect((await use(uploads[0], { method: 'PUT', body: 'abc', token: 'eve' })).status).toBe(401);
  expect((await call({ requestState }, 'bob')).error.code).toBe(-32602);
  expect((await call({ requestState: 'opaque state' })).error.code).toBe(-32602);
  expect([calls().length, transfers.length]).toEqual([1, 0]);
  expect((await call({ requestState })).result).toMatchObject(DONE);
  expect(calls()[1].requestState).toBe('opaque state');
});

it.each([
  ['a second upload request', (context) => askFor({ path: '/in' })({}, context), 'second time'],
  ['an unanswered retry', ({ response }) => response.destroy(), 'outcome is unknown'],
  [
    'a stream with no answer',
    ({ response }) => response.setHeader('content-type', 'text/event-stream').end(),
    'unknown',
  ],
  ['a refused retry', () => ({ code: -32602, message: 'Used.' }), 'outcome is unknown'],
])('R8: turns %s into isError', async (_case, onRetry, text) => {
  const answer = (params, context) =>
    params.requestState ? onRetry(context) : askFor({ path: '/in' })(params, context);
  const { url, call } = await relayed({ answer });
  const { requestState } = (await call()).result;
  const retry = await post(url, 'tools/call', { name: 'save', arguments: { file }, requestState }, { token: 'ann' });
  expect(await retry.text()).toMatch(new RegExp(`"isError":true.*${text}`));
});

it('R9: replaces every path, in a tus offer and in a pushed task too, and serves no other', async () => {
  const _meta = { [RESUMABLE]: { path: '/hidden/tus', credentials: 'omit' }, other: '/hidden/other' };
  const transfer = (_request, response) => response.writeHead(204, { 'upload-offset': 3 }).end();
  const { call, use, transfers } = await relayed({ answer: askFor({ path: '/hidden/in', _meta }), transfer });
  const { result } = await call();
  expect(JSON.stringify(result)).not.toContain('/hidden');
  expect((await use({ path: '/hidden/in' }, { method: 'PUT', body: 'abc' })).status).toBe(404);
  const patch = (body) =>
    use(result.uploads[0]._meta[RESUMABLE], { method: 'PATCH', body, headers: { 'upload-offset': '1' } });
  expect((await patch('bcd')).status).toBe(400);
  expect((await patch('bc')).headers.get('upload-offset')).toBe('3');
  expect(transfers).toMatchObject([{ method: 'PATCH', url: '/mcp/hidden/tus', body: Buffer.from('bc') }]);

  const pushed = {
    jsonrpc: '2.0',
    method: 'notifications/tasks',
    params: { result: listing({ ...OUT, path: '/hidden' }) },
  };
  const upstream = await listen((_request, response) =>
    response.setHeader('content-type', 'text/event-stream').end(`data: ${JSON.stringify(pushed)}\n\n`),
  );
  const stream = await (await post((await relayTo(upstream)).url, 'subscriptions/listen', {}, { token: 'ann' })).text();
  expect(stream).toContain('"path":"/download/');
  expect(stream).not.toContain('/hidden');
});

it('R10: keeps the extension off for a revision that it does not know', async () => {
  const { url } = await relayed({ settings: { upload: {}, revision: 'next' } });
  expect((await rpc(url, 'server/discover', {}, { token: 'ann' })).result.capabilities.extensions).toEqual({});
});

it('passes on a 429, after which a caller may send its retry again', async () => {
  const answer = (_call, { response }) => response.writeHead(429, { 'retry-after': 7 }).end();
  const { url } = await relayed({ answer });
  const { status, headers } = await post(url, 'tools/call', { name: 'save' }, { token: 'ann' });
  expect([status, headers.get('retry-after')]).toEqual([429, '7']);
});

it('refuses web pages, batches, deep nesting and messages over its limit', async () => {
  const { use } = await relayTo((await folderServer()).url, { maxMessageBytes: 200 });
  const status = async (init) => (await use({ path: '' }, { method: 'POST', ...init })).status;
  expect(await status({ body: '{}', headers: { origin: 'https://page.invalid' } })).toBe(403);
  expect(await status({ body: '[]' })).toBe(400);
  expect(await status({ body: `{"params":{"a":${'['.repeat(70)}${']'.repeat(70)}}}` })).toBe(400);
  expect(await status({ body: `{"id":"${'1'.repeat(200)}"}` })).toBe(413);
});
