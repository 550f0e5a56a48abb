import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { toDigest } from '../index.js';
import { folderServer, ORDERS, sha256 } from '../testing/folder-server.js';
import { FILES, rpc } from '../testing/raw-rpc.js';

const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);
const declaring = (settings, more) => ({ token: 'ann', capabilities: { extensions: { [FILES]: settings }, ...more } });
const UPLOAD = declaring({ upload: {} });
const text = (id, size, more) => ({ id, name: `${id}.txt`, mimeType: 'text/plain', size, ...more });
const summary = (bytes) => ({ size: bytes.length, digest: toDigest(sha256(bytes)) });

const call = (server, name, args, as = UPLOAD, more = {}) =>
  rpc(server.url, 'tools/call', { name, arguments: args, ...more }, as);
const save = (server, file, as) => call(server, 'save_to_folder', { folderId: 'a', file }, as);
const put = (server, target, body) =>
  fetch(server.url + target.path, { method: 'PUT', body, headers: { authorization: 'Bearer ann' } });

/** Makes the first call and the upload, and returns a function that sends the retry. */
async function staged(server, args, bytes, name = 'save_to_folder') {
  const { uploads, requestState } = (await call(server, name, args)).result;
  if (bytes) await put(server, uploads[0], bytes);
  const retry = (changes = {}) =>
    call(server, changes.name ?? name, changes.args ?? args, changes.as, {
      requestState: changes.state ?? requestState,
    });
  return Object.assign(retry, { requestState });
}

describe('discovery', () => {
  it('S1: advertises the extension, and stays off for an unknown revision', async () => {
    const server = await folderServer();
    const { result } = await rpc(server.url, 'server/discover');
    expect(result.capabilities.extensions[FILES]).toEqual({ upload: {}, maxInlineBytes: 8 });
    expect((await save(server, text('a', 3), declaring({ upload: {}, revision: 'next' }))).error.code).toBe(-32021);
    expect((await save(server, text('a', 3), declaring({ upload: {}, other: 1 }))).result.uploads).toHaveLength(1);
  });

  it('S2: marks the argument’s own schema, which requires the FileInput shape', async () => {
    const { tools } = (await rpc((await folderServer()).url, 'tools/list', {}, declaring({}))).result;
    const schemaOf = (name) => tools.find((tool) => tool.name === name).inputSchema.properties;
    const marked = {
      type: 'object',
      'x-mcp-file': { accept: ['text/plain'], maxSize: 1000 },
      required: ['id', 'mimeType', 'size'],
    };
    expect(schemaOf('save_to_folder').file).toMatchObject(marked);
    expect(schemaOf('post_note').attachments.items).toMatchObject(marked);
    expect(schemaOf('save_photo').photo.required).toContain('digest');
  });

  it('S3: without the extension, hides optional file arguments and tools that need a file', async () => {
    const { tools } = (await rpc((await folderServer()).url, 'tools/list')).result;
    expect(tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)])).toEqual([
      ['post_note', ['text']],
      ['export_orders', ['available']],
    ]);
  });
});

describe('the first call', () => {
  it('S4: takes inline data from a request that declared nothing', async () => {
    const { result } = await save(await folderServer(), text('a', 3, { data: btoa('abc') }), {});
    expect(result.structuredContent.files).toEqual({ a: summary('abc') });
  });

  it('S5: treats size 0 as an empty file, with or without data', async () => {
    const server = await folderServer({ maxInlineBytes: 0 });
    for (const file of [text('a', 0), text('a', 0, { data: '' })]) {
      expect((await save(server, file)).result.structuredContent.files).toEqual({ a: summary('') });
    }
  });

  it.each([
    ['S4: inline data of another size', text('a', 2, { data: btoa('abc') }), /3 bytes, not the 2/],
    ['S4: inline data over the limit', text('a', 9, { data: btoa('123456789') }), /limit is 8/],
    ['S4: data that is not base64', text('a', 3, { data: 'YW*Jj' }), /not base64/],
    ['S4: inline data with a wrong digest', text('a', 3, { data: btoa('abc'), ...summary('abd') }), /digest/],
    ['S4: an empty file with a wrong digest', text('a', 0, { digest: summary('x').digest }), /digest/],
    ['S6: a type outside accept', text('a', 3, { mimeType: 'application/octet-stream' }), /Send one of: text\/plain/],
    ['S6: a file over maxSize', text('a', 1001), /limit is 1000/],
  ])('%s is refused with no target and no run', async (_, file, message) => {
    const server = await folderServer();
    const { result } = await save(server, file);
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(message) }] });
    expect([server.staged.size, server.runs]).toEqual([0, []]);
  });

  it('S6: refuses a repeated id, or a bad inline file, before it asks for the others', async () => {
    const server = await folderServer();
    for (const second of [text('a', 3), text('b', 1, { data: btoa('abc') })]) {
      const { result } = await call(server, 'save_files', { first: text('a', 3), second, empty: text('c', 0) });
      expect(result.isError).toBe(true);
    }
    expect(server.staged.size).toBe(0);
  });

  it('S7: answers -32021 when an upload is needed but was not declared', async () => {
    const { status, error } = await save(await folderServer(), text('a', 3), declaring({}));
    expect([status, error.code]).toEqual([400, -32021]);
    expect(error.data).toEqual({ requiredCapabilities: { extensions: { [FILES]: { upload: {} } } } });
  });

  it('S7: asks for each non-empty file once, and runs the tool on the retry', async () => {
    const server = await folderServer();
    const args = { first: text('a', 3), second: text('__proto__', 11), empty: text('c', 0) };
    const { result } = await call(server, 'save_files', args);
    expect(Object.keys(result).sort()).toEqual(['_meta', 'requestState', 'resultType', 'uploads']);
    expect(result.uploads.map(({ fileId }) => fileId)).toEqual(['a', '__proto__']);
    await put(server, result.uploads[0], 'abc');
    await put(server, result.uploads[1], 'second file');
    const retry = await call(server, 'save_files', args, UPLOAD, { requestState: result.requestState });
    expect(Object.values(retry.result.structuredContent.files)).toEqual(['abc', 'second file', ''].map(summary));
  });

  it('S10: ends a target with its state, and asks for a start in time to finish', async () => {
    const server = await folderServer({ ttlSeconds: 100 });
    const { uploads } = (await save(server, text('a', 3))).result;
    const secondsLeft = (time) => Math.round((new Date(time).getTime() - Date.now()) / 10_000) * 10;
    expect([uploads[0].expiresAt, [...server.staged.values()][0].expiresAt].map(secondsLeft)).toEqual([50, 100]);
  });
});

describe('the retry', () => {
  const args = { folderId: 'a', file: text('a', 3) };

  it('S9: refuses a state that is forged, or is for other arguments, another tool or another principal', async () => {
    const server = await folderServer();
    const retry = await staged(server, args, 'abc');
    const changes = [
      { state: retry.requestState.replace('v1.e', 'v1.f') },
      { args: { ...args, folderId: 'b' } },
      { name: 'convert' },
      { as: { ...UPLOAD, token: 'bob' } },
    ];
    for (const change of changes) expect((await retry(change)).error.code).toBe(-32602);
    expect(server.runs).toEqual([]);
  });

  it('S9: refuses a state that has expired', async () => {
    const retry = await staged(await folderServer({ ttlSeconds: 0.2 }), args, 'abc');
    await sleep(250);
    expect((await retry()).error.code).toBe(-32602);
  });

  it('S11: ignores the order of keys', async () => {
    const retry = await staged(await folderServer(), args, 'abc');
    const file = Object.fromEntries(Object.entries(args.file).reverse());
    expect((await retry({ args: { file, folderId: 'a' } })).result.structuredContent.files.a).toEqual(summary('abc'));
  });

  it.each([
    ['S8, S11: bytes that never came', text('a', 3), undefined, /did not arrive/],
    ['S11: a short write', text('a', 3), 'ab', /2 bytes, not the 3/],
    ['S11: other bytes than the digest names', text('a', 3, summary('abc')), 'abd', /digest/],
    ['S11: bytes of a type outside accept', text('a', PNG.length), PNG, /content of a.txt/],
  ])('%s: isError, no run and no second upload request', async (_, file, bytes, message) => {
    const server = await folderServer();
    const { result } = await (await staged(server, { folderId: 'short-write', file }, bytes))();
    expect(result).toMatchObject({ isError: true, content: [{ text: expect.stringMatching(message) }] });
    expect([server.staged.size, server.runs]).toEqual([1, []]);
  });

  it('S11: believes a type with a signature only if the bytes have it', async () => {
    const server = await folderServer();
    const send = async (bytes) => {
      const photo = { id: 'p', name: 'a.PNG', mimeType: 'image/png', ...summary(bytes) };
      return (await (await staged(server, { photo }, bytes, 'save_photo'))()).result.isError;
    };
    expect([await send(PNG), await send('plain words')]).toEqual([undefined, true]);
  });

  it('S13: a safe tool runs again, and an unsafe one answers a replay with -32602', async () => {
    const server = await folderServer();
    const safe = await staged(server, args, 'abc');
    expect((await safe()).result).toEqual((await safe()).result);
    const unsafe = await staged(server, { folderId: 'unsafe', file: text('u', 3) }, 'abc');
    await unsafe();
    expect((await unsafe()).error.code).toBe(-32602);
    expect(server.runs).toEqual([['a'], ['a'], ['u']]);
  });

  it('S13: of retries that race, one runs and the others get -32602', async () => {
    const { promise: allVerified, resolve } = Promise.withResolvers();
    let waiting = 0;
    const server = await folderServer({ beforeConsume: () => (++waiting === 3 ? resolve() : allVerified) });
    const retry = await staged(server, { ...args, folderId: 'unsafe' }, 'abc');
    const answers = await Promise.all([retry(), retry(), retry()]);
    expect(answers.map(({ error }) => error?.code).sort((a, b) => a - b)).toEqual([-32602, -32602, undefined]);
    expect(server.runs).toHaveLength(1);
  });

  it('S8, S9, S12: carries answers and uploads through input rounds before and after the upload', async () => {
    const server = await folderServer();
    const as = declaring({ upload: {} }, { elicitation: { form: {} } });
    const round = (more) => call(server, 'sign_file', { file: text('a', 3) }, as, more);
    const answer = (key, { requestState }) => ({
      requestState,
      inputResponses: { [key]: { action: 'accept', content: {} } },
    });

    const before = (await round()).result;
    const upload = (await round(answer('before', before))).result;
    await put(server, upload.uploads[0], 'abc');
    const after = (await round({ requestState: upload.requestState })).result;
    expect(Object.keys(after.inputRequests)).toEqual(['after']);
    expect((await round(answer('after', after))).result.content[0].text).toBe('asked after: after, 3 bytes');
    expect((await round(answer('after', after))).error.code).toBe(-32602);
    expect(server.staged.size).toBe(1);
  });

  it('S19: puts no inline data in a state, and no state in an error', async () => {
    const server = await folderServer();
    const files = { first: text('a', 6, { data: btoa('secret') }), second: text('b', 3), empty: text('c', 0) };
    const retry = await staged(server, files, 'abc', 'save_files');
    expect(Buffer.from(retry.requestState.split('.')[1], 'base64url').toString()).not.toContain(btoa('secret'));
    expect(JSON.stringify(await retry({ name: 'convert' }))).not.toContain(retry.requestState);
  });
});

describe('downloads', () => {
  const DOWNLOAD = declaring({ download: {} });

  it('S16: refuses, before running, a download-only tool that was called without the declaration', async () => {
    const { error } = await call(await folderServer(), 'export_orders', { available: true });
    expect(error).toMatchObject({
      code: -32021,
      data: { requiredCapabilities: { extensions: { [FILES]: { download: {} } } } },
    });
  });

  it('S17, S18: lists a file only when it can be fetched, and only in _meta', async () => {
    const server = await folderServer();
    expect((await call(server, 'export_orders', { available: false }, DOWNLOAD)).result._meta[FILES]).toBeUndefined();
    const { _meta, ...visible } = (await call(server, 'export_orders', { available: true }, DOWNLOAD)).result;
    const [{ path }] = _meta[FILES].downloads;
    expect(await (await fetch(server.url + path)).text()).toBe(ORDERS);
    expect(JSON.stringify(visible)).not.toContain(path);
  });
});
