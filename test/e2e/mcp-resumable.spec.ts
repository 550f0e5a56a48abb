import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { UploadSweeper } from '@renderhall/assets';
import { listedDownloads, RESUMABLE } from '@renderhall/mcp-files';
import { contentOf, UploadGone } from '@renderhall/storage';
import { Upload } from 'tus-js-client';
import { brokenUpload } from './mcp-broken-upload.js';
import { noise } from './mcp-media.js';
import { useSharedServer } from './mcp-server.js';
import { bytesAt, fileInput, sha256, tusAt } from './mcp-wire.js';

const PART = 8e6;
const X = contentOf(Buffer.from('x'));
const server = useSharedServer();
let account, replicas;
beforeAll(async () => {
  account = await server.newAccount();
  replicas = await Promise.all([server.startReplica(), server.startReplica()]);
});
afterAll(() => Promise.all(replicas.map((replica) => replica.stop())));

const assetOf = (assetId, waitSeconds = 30) => account.tool('get_media', { assetId, waitSeconds });
const onReplica = (url, index) => url.replace(server.origin, replicas[index].origin);

async function expectToHold(assetId, bytes) {
  const asset = await assetOf(assetId);
  expect(asset).toMatchObject({
    state: 'ready',
    size: bytes.length,
    receivedBytes: bytes.length,
    sha256: sha256(bytes),
  });
  expect(sha256(await bytesAt(asset.url))).toBe(asset.sha256);
}

describe('create_upload', () => {
  it('makes an asset that jobs refuse until a PUT fills it, once, and that is then probed with no job', async () => {
    const { bytes } = noise(192_044);
    const { assetId, uploadUrl } = await account.tool('create_upload', { name: 'voice.wav' });
    const waiting = await assetOf(assetId, 0);
    expect([waiting.state, waiting.receivedBytes, waiting.url]).toEqual(['uploading', 0, undefined]);
    expect((await account.tool('list_media', {})).assets[0]).toEqual(waiting);
    expect((await account.tool('transcode', { source: assetId })).error.code).toBe('UPLOAD_INCOMPLETE');
    expect((await account.tool('download_media', { assetId })).error.code).toBe('UPLOAD_INCOMPLETE');

    const ready = assetOf(assetId);
    expect((await fetch(uploadUrl, { method: 'PUT', body: bytes })).status).toBe(204);
    expect(await ready).toMatchObject({ state: 'ready', name: 'voice.wav', mimeType: 'audio/wav', duration: 1 });
    expect((await fetch(uploadUrl, { method: 'PUT', body: noise(192_044).bytes })).status).toBe(409);
    expect(await tusAt(uploadUrl).patch(0, 'other')).toBe(409);
    await expectToHold(assetId, bytes);
    expect((await account.tool('list_jobs', {})).jobs).toEqual([]);
  });

  it('refuses a size that is too large, empty, or not the one announced', async () => {
    expect((await account.tool('create_upload', { size: 100e9 + 1 })).error.code).toBe('LIMIT_EXCEEDED');
    const [sized, open] = [await account.tool('create_upload', { size: 3 }), await account.tool('create_upload', {})];
    expect((await fetch(sized.uploadUrl, { method: 'PUT', body: 'abcd' })).status).toBe(413);
    expect(await tusAt(sized.resumableUrl).patch(0, 'abcd')).toBe(413);
    expect((await fetch(open.uploadUrl, { method: 'PUT', body: '' })).status).toBe(400);
    expect((await tusAt(`${open.resumableUrl}x`).head()).status).toBe(404);
  });

  it.each(['deleted', 'abandoned'])('leaves nothing behind when %s', async (fate) => {
    const { assetId, resumableUrl } = await account.tool('create_upload', { size: 100 });
    await tusAt(resumableUrl).patch(0, 'a start');
    const { id, progress } = await server.database.upload.findUnique({ where: { assetId } });
    if (fate === 'deleted') await account.tool('delete_media', { assetId });
    else await server.database.upload.update({ where: { id }, data: { expiresAt: new Date(0) } });
    expect(await tusAt(resumableUrl).patch(7, 'more')).toBe(404);

    await new UploadSweeper(server.database, server.objects).sweep();
    expect((await assetOf(assetId)).error.code).toBe('NOT_FOUND');
    expect(await Array.fromAsync(server.objects.list(`uploads/${id}/`))).toEqual([]);
    await expect(server.objects.multipart(progress.multipart).send(0, X)).rejects.toBeInstanceOf(UploadGone);
  });
});

it('download_media gives a target where one is declared, and otherwise a link', async () => {
  const { assetId } = await account.add('note.txt', 'words');
  const { result } = await account.call('download_media', { assetId });
  expect(String(await bytesAt(server.url + listedDownloads(result)[0].path))).toBe('words');
  expect(result.structuredContent.url).toBeUndefined();
  for (const [who, link] of [[account, true], [account.declaring({})]]) {
    const { result: linked } = await who.call('download_media', { assetId, link });
    expect([String(await bytesAt(linked.structuredContent.url)), listedDownloads(linked)]).toEqual(['words', []]);
    expect(Date.parse(linked.structuredContent.expiresAt)).toBeGreaterThan(Date.now() + 23 * 3600_000);
  }
  expect((await (await server.newAccount()).tool('download_media', { assetId })).error.code).toBe('NOT_FOUND');
});

describe('tus', () => {
  it('keeps every byte of pieces of any size, on any replica, and learns the length last', async () => {
    const { bytes } = noise(2 * PART + 1000);
    const { assetId, resumableUrl } = await account.tool('create_upload', {});
    expect((await tusAt(resumableUrl).head()).headers.get('upload-defer-length')).toBe('1');
    let at = 0;
    for (const [index, end] of [1, 5000, 2 * PART, bytes.length].entries()) {
      expect(await tusAt(onReplica(resumableUrl, index % 2)).patch(at, bytes.subarray(at, end))).toBe(204);
      expect(await assetOf(assetId, 0)).toMatchObject({ state: 'uploading', receivedBytes: (at = end) });
    }
    expect(await tusAt(resumableUrl).patch(at, '', { 'upload-length': at })).toBe(204);
    await expectToHold(assetId, bytes);
  });

  it('lets one of two rival writers win', async () => {
    const rivals = [noise(PART + 1000).bytes, noise(PART + 1000).bytes];
    const { assetId, resumableUrl } = await account.tool('create_upload', { size: PART + 1000 });
    const send = (bytes, index) =>
      tusAt(onReplica(resumableUrl, index))
        .patch(0, bytes)
        .catch(() => 409);
    const statuses = await Promise.all(rivals.map(send));
    expect(statuses.toSorted((a, b) => a - b)).toEqual([204, 409]);
    await expectToHold(assetId, rivals[statuses.indexOf(204)]);
  });

  it.each([
    ['a part', ({ multipart }) => server.objects.multipart(multipart).send(0, X)],
    ['the upload', ({ multipart }) => server.objects.multipart(multipart).abort()],
    ['the bytes after the last part', ({ tailKey }) => server.objects.delete([tailKey])],
  ])('starts again, and publishes nothing, if the bucket has lost %s', async (_, lose) => {
    const { bytes } = noise(PART + 1000);
    const { assetId, resumableUrl } = await account.tool('create_upload', { size: bytes.length });
    const tus = tusAt(resumableUrl);
    await tus.patch(0, bytes.subarray(0, PART + 1));
    await lose((await server.database.upload.findUnique({ where: { assetId } })).progress);
    await tus.patch(PART + 1, bytes.subarray(PART + 1));
    expect([await tus.offset(), (await assetOf(assetId, 0)).state]).toEqual([0, 'uploading']);
    await tus.patch(0, bytes);
    await expectToHold(assetId, bytes);
  });

  it('is offered in a call’s target, and works with tus-js-client', async () => {
    const { bytes } = noise(30_000);
    const { target, retry } = await account.begin('add_media', { files: [fileInput('tus.wav', bytes)] });
    const uploadUrl = server.url + target._meta[RESUMABLE].path;
    await new Promise((onSuccess, onError) =>
      new Upload(bytes, { uploadUrl, chunkSize: 7000, onSuccess, onError }).start(),
    );
    const job = await account.tool('get_job', { jobId: (await retry()).result.taskId, waitSeconds: 30 });
    await expectToHold(job.outputs[0].assetId, bytes);
  });

  it('takes our client’s upload through three cuts and a killed API, resending only what was in flight', async () => {
    const file = noise(20 * PART);
    const { asset, breaks } = await brokenUpload(
      { path: file.path, size: file.bytes.length },
      account.apiKey,
      replicas,
    );
    expect(breaks.map(({ fault }) => fault)).toEqual(['cut', 'cut', 'cut', 'killed']);
    // Two parts in the API, and the sockets' buffers.
    for (const { at, resumedAt } of breaks) expect(at - resumedAt).toBeLessThan(2 * PART + 12e6);
    await expectToHold(asset.assetId, file.bytes);
  });
});
