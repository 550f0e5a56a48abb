import { randomBytes } from 'node:crypto';
import { existsSync, globSync, readlinkSync } from 'node:fs';
import { request } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { toDigest } from '@renderhall/mcp-files';
import { until } from '../support/index.js';
import { useServer } from './mcp-server.js';
import { CARD, FILES, fileInput, inline, sha256, TASKS, tusAt } from './mcp-wire.js';

// With no worker, jobs stay queued and assets stay as they arrived.
const server = useServer({ workers: 0, settings: { RENDERHALL_MAX_FILES: '3', RENDERHALL_MAX_WAITING_JOBS: '30' } });
const adding = (bytes, more) => ({ files: [fileInput('clip.mp4', bytes, more)] });
const codeOf = ({ result }) => result.structuredContent?.error?.code;

describe('before any byte moves', () => {
  const clip = fileInput('clip.mp4', 'abc');

  it.each([
    [
      'S6: a type outside accept',
      { files: [{ ...clip, name: 'a.pdf', mimeType: 'application/pdf' }] },
      'INVALID_ARGUMENT',
    ],
    ['S6: a file over maxSize', { files: [{ ...clip, size: 100e9 + 1 }] }, 'LIMIT_EXCEEDED'],
    ['S4: too much inline data', { files: [clip, inline('b', randomBytes(1048577))] }, 'LIMIT_EXCEEDED'],
    ['S6: too many files', { files: ['a', 'b', 'c', 'd'].map((name) => fileInput(name, 'x')) }, 'LIMIT_EXCEEDED'],
    ['S6: a bad timeline', { timeline: { scenes: [{ source: 'clip.mp4', from: 5, to: 2 }] } }, 'INVALID_ARGUMENT'],
    ['S6: a source that names nothing', { timeline: { scenes: [{ source: 'clap.mp4' }] } }, 'NOT_FOUND'],
    ['a dry run', { dryRun: true }, undefined],
  ])('%s is answered with no upload and no job', async (_, args, code) => {
    const account = await server.newAccount();
    const answer = await account.call('render', { timeline: CARD, files: [clip], ...args });
    expect([answer.result.resultType, codeOf(answer)]).toEqual(['complete', code]);
    expect(await server.sql('SELECT id FROM "Upload" WHERE "accountId" = $1', [account.id])).toEqual([]);
    expect((await account.tool('list_jobs', {})).jobs).toEqual([]);
  });

  it('S6: the limit on waiting jobs holds under a burst, and then stops uploads', async () => {
    const account = await server.newAccount();
    const answers = await Promise.all(Array.from({ length: 35 }, () => account.call('render', { timeline: CARD })));
    expect(answers.map(codeOf).filter(Boolean)).toEqual(Array(5).fill('LIMIT_EXCEEDED'));
    expect(codeOf(await account.call('add_media', { files: [clip] }))).toBe('LIMIT_EXCEEDED');
  });

  it('S6: what people really bring is let in', async () => {
    const types = [
      ['a.srt', 'application/x-subrip'],
      ['a.ts', 'application/x-typescript'],
      ['a.TTF', 'application/x-font-ttf'],
      ['a.txt', 'text/plain; charset=utf-8'],
      ['IMG_1', ''],
    ];
    for (const [name, mimeType] of types) {
      expect((await server.first.call('add_media', adding('abc', { name, mimeType }))).result.uploads).toHaveLength(1);
    }
  });
});

describe('an upload', () => {
  it('S7, S8, S14: is no asset until the retry, which makes the task', async () => {
    const account = await server.newAccount();
    const bytes = Buffer.concat([Buffer.from('GIF89a'), randomBytes(17e6)]);
    const { target, retry } = await account.begin('add_media', adding(bytes, { digest: toDigest(sha256(bytes)) }));
    expect(Object.keys(target).sort()).toEqual(['_meta', 'credentials', 'expiresAt', 'fileId', 'path']);
    expect((await account.put(target, bytes, { headers: { 'content-type': 'application/json' } })).status).toBe(204);
    expect((await account.tool('list_media', {})).assets).toEqual([]);

    const { taskId } = (await retry()).result;
    const asset = {
      name: 'clip.mp4',
      mimeType: 'image/gif',
      size: bytes.length,
      sha256: sha256(bytes),
      state: 'probing',
      jobId: taskId,
    };
    expect((await account.tool('list_media', {})).assets).toMatchObject([asset]);
  });

  it('S14, S15: is written once, before and after it becomes an asset', async () => {
    const account = await server.newAccount();
    const { target, retry } = await account.begin('add_media', adding('abc'));
    const attempts = ['aaa', 'bbb', 'ccc', 'ddd'];
    const statuses = await Promise.all(attempts.map(async (body) => (await account.put(target, body)).status));
    expect(statuses.toSorted()).toEqual([204, 409, 409, 409]);
    const winner = attempts[statuses.indexOf(204)];
    expect((await account.put(target, winner)).status).toBe(204);
    await retry();
    expect((await account.put(target, 'eee')).status).toBe(409);

    const [{ assetId }] = (await account.tool('list_media', {})).assets;
    expect(await (await fetch((await account.tool('get_media', { assetId })).url)).text()).toBe(winner);
  });

  it('S11, S14, S15: takes only the declared size, and can be sent again after a cut', async () => {
    const account = await server.newAccount();
    const bytes = randomBytes(9e6);
    const { target, retry } = await account.begin('add_media', adding(bytes));
    expect((await account.put(target, 'short')).status).toBe(400);
    expect((await account.put(target, ReadableStream.from([Buffer.from('x')]), { duplex: 'half' })).status).toBe(411);
    await new Promise((resolve) => {
      const cut = request(server.url + target.path, { method: 'PUT', headers: { 'content-length': bytes.length } });
      cut.on('error', resolve).write(bytes.subarray(1), () => cut.destroy());
    });
    expect(codeOf(await retry())).toBe('UPLOAD_INCOMPLETE');

    expect((await account.put(target, bytes)).status).toBe(204);
    expect((await retry()).result.resultType).toBe('task');
    expect((await account.put((await account.begin('add_media', adding('abc'))).target, 'abcd')).status).toBe(413);
  });

  it('is not held up by stalled senders, who leave nothing behind when they go', async () => {
    const account = await server.newAccount();
    const bytes = randomBytes(6e6);
    const tus = { 'tus-resumable': '1.0.0', 'upload-offset': 0, 'content-type': 'application/offset+octet-stream' };
    async function stall(method) {
      const { assetId, uploadUrl } = await account.tool('create_upload', { size: bytes.length });
      const sender = request(uploadUrl, { method, headers: { ...tus, 'content-length': bytes.length } });
      sender.on('error', () => {}).write(bytes.subarray(0, 5e6));
      return { assetId, uploadUrl, sender };
    }
    const partsOnDisk = () =>
      globSync(`/proc/${server.process('api').pid}/fd/*`).filter(
        (link) => existsSync(link) && readlinkSync(link).includes('renderhall-part'),
      ).length;

    // Together they are over the memory budget, and outnumber both the turns and the connections to Postgres.
    const stalled = await Promise.all([...Array(6).fill('PUT'), ...Array(6).fill('PATCH')].map(stall));
    expect(await account.add('prompt.mp4', bytes)).toMatchObject({ sha256: sha256(bytes) });
    await until(() => partsOnDisk() === stalled.length);

    for (const { sender } of stalled) sender.destroy();
    await until(() => partsOnDisk() === 0);
    const { assetId, uploadUrl } = stalled.at(-1);
    expect(await tusAt(uploadUrl).offset()).toBe(5e6);
    await tusAt(uploadUrl).patch(5e6, bytes.subarray(5e6));
    expect(await account.tool('get_media', { assetId })).toMatchObject({ sha256: sha256(bytes) });
    // Those of the other resumable uploads.
    expect(await server.objects.abortStaleUploads(new Date(Date.now() + 60_000))).toBe(5);
  });

  it('of unknown length counts against the account as it arrives', async () => {
    const account = await server.newAccount();
    await server.database.account.update({ where: { id: account.id }, data: { maxStoredBytes: 5 } });
    const [first, second] = [await account.tool('create_upload', {}), await account.tool('create_upload', {})];
    expect(await tusAt(first.resumableUrl).patch(0, 'abc')).toBe(204);
    expect(await tusAt(second.resumableUrl).patch(0, 'abc')).toBe(413);
    expect(await tusAt(first.resumableUrl).patch(3, 'de')).toBe(204);
  });

  it('S11: fails the call if its digest differs', async () => {
    const account = await server.newAccount();
    const { target, retry } = await account.begin('add_media', adding('abc', { digest: toDigest(sha256('abd')) }));
    await account.put(target, 'abc');
    expect(codeOf(await retry())).toBe('UPLOAD_INCOMPLETE');
    expect((await account.tool('list_jobs', {})).jobs).toEqual([]);
  });

  it('G9, S10: needs its own ticket, unchanged and for an upload that has not expired', async () => {
    const account = await server.newAccount();
    const { target } = await account.begin('add_media', adding('abc'));
    const later = target.path.replace(/\.(\d+)\./, (_, seconds) => `.${Number(seconds) + 1}.`);
    expect((await account.put({ path: later }, 'abc')).status).toBe(404);
    expect((await fetch(server.url + target.path.replace('uploads', 'downloads'))).status).toBe(404);
    await server.sql(`UPDATE "Upload" SET "expiresAt" = now() - interval '1 s' WHERE "accountId" = $1`, [account.id]);
    expect((await account.put(target, 'abc')).status).toBe(404);
  });
});

describe('a state', () => {
  it('S13: starts one job however many retries race, and the rest get -32602', async () => {
    const account = await server.newAccount();
    const { target, retry } = await account.begin('add_media', adding('abc'));
    await account.put(target, 'abc');
    const answers = await Promise.all(Array.from({ length: 6 }, retry));
    expect(answers.map(({ error }) => error?.code).sort((a, b) => a - b)).toEqual([
      ...Array(5).fill(-32602),
      undefined,
    ]);
    expect((await retry()).error.code).toBe(-32602);
    expect((await account.tool('list_jobs', {})).jobs).toHaveLength(1);
  });

  it('S9: is no use to another account', async () => {
    const [owner, other] = [await server.newAccount(), await server.newAccount()];
    const args = adding('abc');
    const { target, requestState, retry } = await owner.begin('add_media', args);
    await owner.put(target, 'abc');
    expect((await other.call('add_media', args, { requestState })).error.code).toBe(-32602);
    expect((await retry()).result.resultType).toBe('task');
  });
});

describe('an idempotency key', () => {
  const transcode = (more) => {
    const file = fileInput('clip.mp4', 'abc');
    return { source: file.id, files: [file], idempotencyKey: 'once', ...more };
  };

  it('returns the first job with no second upload, even under new file ids, and refuses another request', async () => {
    const account = await server.newAccount();
    const { target, retry } = await account.begin('transcode', transcode());
    await account.put(target, 'abc');
    const { taskId } = (await retry()).result;
    expect((await account.call('transcode', transcode({ waitSeconds: 3 }))).result).toMatchObject({
      resultType: 'task',
      taskId,
    });
    expect(codeOf(await account.call('transcode', transcode({ from: 1 })))).toBe('IDEMPOTENCY_CONFLICT');
    expect((await (await server.newAccount()).call('transcode', transcode())).result.resultType).toBe(
      'upload_required',
    );
  });

  it('makes one job from calls that race', async () => {
    const account = await server.newAccount();
    const args = { files: [inline('a.srt', 'words')], idempotencyKey: 'once' };
    const answers = await Promise.all(Array.from({ length: 8 }, () => account.call('add_media', args)));
    expect(new Set(answers.map(({ result }) => result.taskId))).toEqual(new Set([expect.stringMatching(/^job_/)]));
    expect((await account.tool('list_media', {})).assets).toHaveLength(1);
    expect(codeOf(await account.call('add_media', { ...args, files: [inline('a.srt', 'other')] }))).toBe(
      'IDEMPOTENCY_CONFLICT',
    );
  });

  it('S16: gets the job, not its task, when the repeat declares downloads differently', async () => {
    const account = await server.newAccount();
    const args = { timeline: CARD, idempotencyKey: 'once', waitSeconds: 0 };
    const { taskId } = (await account.call('render', args)).result;
    expect((await account.declaring({ [TASKS]: {}, [FILES]: {} }).tool('render', args)).jobId).toBe(taskId);
  });
});
