import { randomBytes } from 'node:crypto';
import { readdir, readFile, stat, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import { safeName, toDigest } from '../index.js';
import { ORDERS, sha256 } from '../testing/folder-server.js';
import { tempFolder } from '../testing/loopback.js';
import { FILES } from '../testing/raw-rpc.js';
import { DONE, scripted } from '../testing/scripted-server.js';

const listed = (bytes, more) => ({
  name: 'orders.csv',
  mimeType: 'text/csv',
  size: bytes.length,
  digest: toDigest(sha256(bytes)),
  path: '/out',
  credentials: 'omit',
  ...more,
});
const serve = (body, headers) => (request, response) => response.writeHead(200, headers).end(body);

async function offering(downloads, transfer) {
  const server = await scripted({ transfer, answer: () => ({ ...DONE, _meta: { [FILES]: { downloads } } }) });
  const result = await server.client.callTool('export_orders');
  const folder = await tempFolder();
  return { ...server, folder, save: (options) => server.client.saveDownloads(result, folder, options) };
}

describe('a download', () => {
  it('C13: is fetched with its headers, decoded and checked', async () => {
    const target = listed(ORDERS, { headers: { 'x-token': 't' } });
    const { save, folder, transfers } = await offering(
      [target],
      serve(gzipSync(ORDERS), { 'content-encoding': 'gzip' }),
    );
    const path = join(folder, 'orders.csv');
    expect(await save()).toEqual([
      { path, name: 'orders.csv', mimeType: 'text/csv', size: 13, sha256: sha256(ORDERS) },
    ]);
    expect(await readFile(path, 'utf8')).toBe(ORDERS);
    expect(transfers).toMatchObject([{ method: 'GET', headers: { 'x-token': 't' } }]);
  });

  it.each([
    ['C13: short', serve(ORDERS.slice(1)), /12 of the 13 bytes/],
    ['C13: of another digest', serve(ORDERS.replace('3', '4')), /digest/],
    ['C13: endless', (request, response) => response.write(ORDERS + ORDERS), /longer than/],
    ['C13: too long once decoded', serve(gzipSync(Buffer.alloc(1e7)), { 'content-encoding': 'gzip' }), /longer than/],
    ['C13: a part that was not asked for', (request, response) => response.writeHead(206).end(ORDERS), /HTTP 206/],
    ['G11: redirected', (request, response) => response.writeHead(302, { location: '/other' }).end(), /HTTP 302/],
  ])('%s leaves no file, and C15: the call is not repeated', async (_, transfer, message) => {
    const { save, folder, calls, transfers } = await offering([listed(ORDERS)], transfer);
    await expect(save()).rejects.toThrow(message);
    expect([await readdir(folder), calls().length, transfers.length]).toEqual([[], 1, 1]);
  });

  it.each([
    ['C15: too many files', {}, { maxFiles: 1 }],
    ['C15: too large a file', {}, { maxFileBytes: 12 }],
    ['C15: too much in all', {}, { maxTotalBytes: 25 }],
    ['C15: expired', { expiresAt: '2020-01-01T00:00:00Z' }, {}],
    ['G1: an unknown member', { method: 'GET' }, {}],
    ['G4: a forbidden header', { headers: { cookie: 'a' } }, {}],
  ])('%s is refused without a request', async (_, more, options) => {
    const { save, transfers } = await offering([listed(ORDERS, more), listed(ORDERS)], serve(ORDERS));
    await expect(save(options)).rejects.toMatchObject({ name: 'TransferError' });
    expect(transfers).toEqual([]);
  });

  it('C15: stops when its signal does', async () => {
    const cancel = new AbortController();
    const { save, folder } = await offering([listed(ORDERS)], (request, response) => response.write('id'));
    await expect(save({ signal: cancel.signal, onProgress: () => cancel.abort() })).rejects.toThrow(/abort/);
    expect(await readdir(folder)).toEqual([]);
  });

  it('C14: stays in its folder, is not executable, and replaces a file only with consent', async () => {
    const { save, folder } = await offering([listed(ORDERS, { name: '../../orders.csv' })], serve(ORDERS));
    await writeFile(join(folder, 'orders.csv'), 'mine');
    const [{ path }] = await save();
    expect([basename(path), (await stat(path)).mode & 0o111]).toEqual(['orders-2.csv', 0]);
    expect(await readFile(join(folder, 'orders.csv'), 'utf8')).toBe('mine');
    await save({ overwrite: true });
    expect(await readFile(join(folder, 'orders.csv'), 'utf8')).toBe(ORDERS);
  });

  it.each([
    ['C:\\Users\\a\\clip.mp4', 'clip.mp4'],
    ['.bashrc', 'bashrc'],
    ['..', 'file'],
    [undefined, 'file'],
    ['-rf.txt. ', 'rf.txt'],
    ['NUL.txt', '_NUL.txt'],
    ['a\u202e\n:b.mp4', 'a___b.mp4'],
    [`${'é'.repeat(300)}.mp4`, `${'é'.repeat(100)}.mp4`],
  ])('C14: gets a safe name (%#)', (name, safe) => {
    expect(safeName(name)).toBe(safe);
  });
});

describe('a download that breaks', () => {
  const bytes = randomBytes(300_000);

  /** Serves a third of the body, then cuts the connection. */
  const inThirds =
    (body, headers = () => ({ etag: '"1"' })) =>
    (request, response, count) => {
      const start = Number(/\d+/.exec(request.headers.range ?? '0')[0]);
      const range = start ? { 'content-range': `bytes ${start}-${body.length - 1}/${body.length}` } : {};
      response.writeHead(start ? 206 : 200, { 'content-length': body.length - start, ...range, ...headers(count) });
      if (count === 3) return response.end(body.subarray(start));
      response.write(body.subarray(start, start + 100_000), () => setTimeout(() => response.destroy(), 50));
    };

  it('C13: carries on by range', async () => {
    const { save, transfers } = await offering([listed(bytes)], inThirds(bytes));
    expect((await readFile((await save())[0].path)).equals(bytes)).toBe(true);
    const resumed = { range: expect.stringMatching(/^bytes=[1-9]\d*-$/), 'if-range': '"1"' };
    expect(transfers.slice(1).map(({ headers }) => headers)).toMatchObject([resumed, resumed]);
  });

  it('C13: counts encoded bytes in its ranges', async () => {
    const { save } = await offering(
      [listed(bytes)],
      inThirds(gzipSync(bytes), () => ({ etag: '"1"', 'content-encoding': 'gzip' })),
    );
    expect((await save())[0].sha256).toBe(sha256(bytes));
  });

  it('C13: skips what it has if the server ignores the range', async () => {
    const transfer = (request, response, count) =>
      (count === 1 ? inThirds(bytes) : serve(bytes, { etag: '"1"' }))(request, response, count);
    const { save } = await offering([listed(bytes)], transfer);
    expect((await save())[0].sha256).toBe(sha256(bytes));
  });

  it('C13: never joins parts of two files', async () => {
    const { save } = await offering(
      [listed(bytes, { digest: null })],
      inThirds(bytes, (count) => ({ etag: `"${count}"` })),
    );
    await expect(save()).rejects.toThrow('changed');
  });
});
