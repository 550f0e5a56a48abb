import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Config } from '@renderhall/config';
import { ObjectMissing, ObjectStore } from '@renderhall/storage';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServices, tempFolder, type Services } from '../support/index.js';
import { startProxy, type Fault } from '../support/tcp-proxy.js';

const big = randomBytes(17_000_000);
const unavailable = { code: 'STORAGE_UNAVAILABLE' };
let services: Services;
let objects: ObjectStore;
let bigFile: string;

beforeAll(async () => {
  services = await startServices();
  objects = services.objects;
  bigFile = join(tempFolder(), 'big');
  writeFileSync(bigFile, big);
  await objects.putFile('big', bigFile);
});
afterAll(() => services.stop());

const holds = async (key: string, bytes: Buffer) => (await buffer(await objects.get(key))).equals(bytes);
const abortOpenUploads = () => objects.abortStaleUploads(new Date(Date.now() + 60_000));

async function storeBehind(fault: Fault, S3_TIMEOUT_SECONDS = '30') {
  const proxy = await startProxy(services.settings.S3_ENDPOINT, fault);
  const config = Config.fromEnvironment({ ...services.settings, S3_ENDPOINT: proxy.url, S3_TIMEOUT_SECONDS });
  return Object.assign(new ObjectStore(config), { [Symbol.dispose]: proxy[Symbol.dispose] });
}

function afterBytes(limit: number, action: 'cut' | 'hang'): Fault {
  return (chunk, direction) => (direction === 'down' && (limit -= chunk.length) < 0 ? action : 'pass');
}

describe('writing', () => {
  it.each([0, 1000, 16_000_000, big.length])('stores a stream of %d bytes', async (size) => {
    await objects.putStream(`stream-${size}`, Readable.from([big.subarray(0, size)]), size);
    expect(await holds(`stream-${size}`, big.subarray(0, size))).toBe(true);
  });

  it.each([
    [999, 1000],
    [1001, 1000],
    [16_000_000, 16_000_001],
    [16_000_001, 16_000_000],
  ])('stores nothing when %d bytes arrive for %d', async (sent, size) => {
    const source = Readable.from([big.subarray(0, sent - 1), big.subarray(0, 1)]);
    await expect(objects.putStream('wrong', source, size)).rejects.toMatchObject({ code: 'UPLOAD_INCOMPLETE' });
    expect(await objects.head('wrong')).toBeUndefined();
    expect(await abortOpenUploads()).toBe(0);
  });

  it('passes on the error of a source that fails at once', async () => {
    const source = new PassThrough();
    const put = objects.putStream('failed', source, big.length);
    source.destroy(new Error('The sender left.'));
    await expect(put).rejects.toThrow('The sender left.');
    expect(await abortOpenUploads()).toBe(0);
  });

  it('stops waiting for a stalled source when told to', async () => {
    const put = objects.putStream('stalled', new PassThrough(), 1000, { signal: AbortSignal.timeout(50) });
    await expect(put).rejects.toMatchObject({ name: 'TimeoutError' });
  });

  it('sends again only the part whose connection was cut', async () => {
    const parts: string[] = [];
    using store = await storeBehind((chunk, direction) => {
      const part = direction === 'up' && /^PUT \S+partNumber=(\d+)/.exec(chunk.toString('latin1', 0, 300))?.[1];
      if (part) parts.push(part);
      return part === '2' && parts.indexOf('2') === parts.length - 1 ? 'cut' : 'pass';
    });
    const progress: number[] = [];
    await store.putFile('retried', bigFile, { onProgress: (sentBytes) => progress.push(sentBytes) });
    expect(parts.toSorted()).toEqual(['1', '2', '2', '3']);
    expect(progress.at(-1)).toBe(big.length);
    expect(await holds('retried', big)).toBe(true);
  });

  it('succeeds when only the answer to completing is lost', async () => {
    let lost = 0;
    using store = await storeBehind((chunk, direction) =>
      direction === 'down' && chunk.includes('CompleteMultipartUploadResult') && lost++ === 0 ? 'cut' : 'pass',
    );
    await store.putFile('answer-lost', bigFile);
    expect(lost).toBe(1);
    expect(await holds('answer-lost', big)).toBe(true);
  });

  it('aborts an upload that is cancelled part way', async () => {
    const cancel = new AbortController();
    const onProgress = () => cancel.abort(new Error('Cancelled.'));
    await expect(objects.putFile('left', bigFile, { signal: cancel.signal, onProgress })).rejects.toThrow('Cancelled.');
    expect(await objects.head('left')).toBeUndefined();
    expect(await abortOpenUploads()).toBe(0);
  });

  it('sweeps the uploads of dead processes, but not recent ones', async () => {
    await objects.beginMultipart('orphan');
    expect(await objects.abortStaleUploads(new Date(Date.now() - 60_000))).toBe(0);
    expect(await abortOpenUploads()).toBe(1);
  });
});

describe('reading', () => {
  it('reads ranges', async () => {
    expect(await buffer(await objects.get('big', { range: { start: 5, end: 9 } }))).toEqual(big.subarray(5, 10));
    expect(await buffer(await objects.get('big', { range: { start: big.length - 3 } }))).toEqual(big.subarray(-3));
  });

  it('tells a missing key from a failing bucket', async () => {
    await expect(objects.get('absent')).rejects.toBeInstanceOf(ObjectMissing);
    using store = await storeBehind(() => 'cut');
    await expect(store.get('absent')).rejects.not.toBeInstanceOf(ObjectMissing);
    await expect(store.head('absent')).rejects.toMatchObject(unavailable);
    await expect(store.ping()).rejects.toMatchObject(unavailable);
  });

  it.each(['cut', 'hang'] as const)('leaves no short file after a %s', async (action) => {
    using store = await storeBehind(afterBytes(1e6, action), '1');
    const path = join(tempFolder(), 'copy');
    await expect(store.getFile('big', path)).rejects.toMatchObject(unavailable);
    expect(existsSync(path)).toBe(false);
    await objects.getFile('big', path);
    expect(readFileSync(path).equals(big)).toBe(true);
  });

  it('carries on from where a connection broke', async () => {
    let passed = 0;
    using store = await storeBehind((chunk) => ((passed += chunk.length) > 5e6 ? ((passed = 0), 'cut') : 'pass'));
    const read = await buffer(await store.get('big', { range: { start: 5, end: 15_999_999 } }));
    expect(read.equals(big.subarray(5, 16e6))).toBe(true);
  });

  it('is not held up by more idle readers than the SDK has sockets', async () => {
    const idle = await Promise.all(
      Array.from({ length: 51 }, () => objects.get('big', { range: { start: 0, end: 1e6 } })),
    );
    expect(await holds('big', big)).toBe(true);
    for (const stream of idle) stream.destroy();
  });

  it('times out on a silent server', async () => {
    using store = await storeBehind(() => 'hang', '1');
    await Promise.all(
      [store.get('big'), store.head('big')].map((each) => expect(each).rejects.toMatchObject(unavailable)),
    );
  });

  it('lets a reader pause for longer than the timeout', async () => {
    using store = await storeBehind(() => 'pass', '1');
    const stream = await store.get('big');
    await sleep(1200);
    expect((await buffer(stream)).equals(big)).toBe(true);
  });
});

it('lists by prefix, and deletes keys whether or not they exist', async () => {
  const keys = ['many/a+b', 'many/é 1'];
  for (const key of keys) await objects.putBuffer(key, Buffer.from('abc'));
  const listed = await Array.fromAsync(objects.list('many/'));
  expect(listed).toMatchObject(keys.map((key) => ({ key, size: 3 })));
  expect(Date.now() - listed[0].modifiedAt.getTime()).toBeLessThan(120_000);

  await objects.delete([...keys, 'absent']);
  expect(await Array.fromAsync(objects.list('many/'))).toEqual([]);
});
