import { randomBytes } from 'node:crypto';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { useServer } from './mcp-server.js';
import { sha256 } from './mcp-wire.js';

const server = useServer({ workers: 0 });

describe('a link', () => {
  const bytes = Buffer.concat([Buffer.from('GIF89a'), randomBytes(994)]);
  const etag = `"${sha256(bytes)}"`;
  let url;
  beforeAll(async () => ({ url } = await server.first.add('Café "1".gif', bytes)));

  it('serves the file with no key, to any origin', async () => {
    const response = await fetch(url);
    expect(Object.fromEntries(response.headers)).toMatchObject({
      etag,
      'content-length': '1000',
      'content-type': 'image/gif',
      'content-disposition': expect.stringMatching(/^inline; filename=/),
      'accept-ranges': 'bytes',
      'x-content-type-options': 'nosniff',
      'access-control-allow-origin': '*',
    });
    expect(Buffer.from(await response.arrayBuffer())).toEqual(bytes);
    expect((await fetch(url, { method: 'OPTIONS' })).headers.get('access-control-allow-headers')).toContain('range');
  });

  it('answers HEAD with the same length and no body', async () => {
    const response = await fetch(url, { method: 'HEAD' });
    expect([response.status, response.headers.get('content-length'), await response.text()]).toEqual([200, '1000', '']);
  });

  it.each([
    [{ range: 'bytes=10-19' }, 206, 'bytes 10-19/1000', [10, 20]],
    [{ range: 'bytes=990-5000' }, 206, 'bytes 990-999/1000', [990]],
    [{ range: 'bytes=-5', 'if-range': etag, 'if-match': etag }, 206, 'bytes 995-999/1000', [995]],
    [{ range: 'bytes=10-', 'if-range': '"other"' }, 200, null, [0]],
    [{ range: 'bytes=10-', 'if-range': `W/${etag}` }, 200, null, [0]],
    [{ range: 'bytes=0-1,5-6' }, 200, null, [0]],
    [{ range: 'bytes=x' }, 200, null, [0]],
    [{ range: 'bytes=1000-' }, 416, 'bytes */1000', [0, 0]],
    [{ 'if-match': '"other"' }, 412, null, [0, 0]],
    [{ 'if-none-match': etag }, 304, null, [0, 0]],
  ])('answers %j with %d', async (headers, status, contentRange, span) => {
    const response = await fetch(url, { headers });
    expect([response.status, response.headers.get('content-range')]).toEqual([status, contentRange]);
    expect(Buffer.from(await response.arrayBuffer())).toEqual(bytes.subarray(...span));
  });

  it('opens only the asset that it was signed for', async () => {
    const { assetId } = await server.first.add('other.bin', 'other');
    expect((await fetch(url.replace(/ast_\w+/, assetId))).status).toBe(404);
    expect((await fetch(url.replace(/\.\d{10}\./, '.9999999999.'))).status).toBe(404);
  });
});

it.each([
  ['page.html', 'text/html', '<script>alert(1)</script>'],
  ['logo.svg', 'image/svg+xml', '<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>'],
  ['a\r\nSet-Cookie: b', 'video/mp4\r\nSet-Cookie: b', 'x'],
])('an uploaded %j cannot act as a page', async (name, mimeType, content) => {
  const account = await server.newAccount();
  const { target, retry } = await account.begin('add_media', {
    files: [{ id: 'a', name, mimeType, size: content.length }],
  });
  await account.put(target, content);
  await retry();
  const [{ assetId }] = (await account.tool('list_media', {})).assets;
  const { headers } = await fetch((await account.tool('get_media', { assetId })).url);
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': expect.stringMatching(/^attachment/),
    'content-security-policy': expect.stringMatching(/^sandbox (?!.*allow-scripts)/),
  });
  expect(headers.has('set-cookie')).toBe(false);
});

it.each([
  ['UTF-8', (text) => Buffer.from(text), 'a😀é '],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le'), '😀😀a'],
])('get_media pages through %s text without splitting a character', async (encoding, encode, unit) => {
  const text = unit.repeat(12_000);
  const asset = await server.first.add(`${encoding}.txt`, encode(text), { mimeType: 'text/plain' });
  const pages = [asset];
  while (pages.at(-1).nextCursor) {
    pages.push(await server.first.tool('get_media', { assetId: asset.assetId, cursor: pages.at(-1).nextCursor }));
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.map((page) => page.text).join('') === text).toBe(true);
});

it('get_media says when text is in an older encoding', async () => {
  const { assetId } = await server.first.add('old.txt', Buffer.from('café', 'latin1'), { mimeType: 'text/plain' });
  const { result } = await server.first.call('get_media', { assetId });
  expect([result.structuredContent.text, result.content[0].text]).toEqual([
    'caf\ufffd',
    expect.stringContaining('Save it as UTF-8'),
  ]);
});
