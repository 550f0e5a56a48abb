import { describe, expect, it } from '@jest/globals';
import { UploadSweeper } from '@renderhall/assets';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { until } from '../support/index.js';
import { startProxy } from '../support/tcp-proxy.js';
import { useServer } from './mcp-server.js';
import { caller, CARD, fileInput, inline } from './mcp-wire.js';

const server = useServer({ workers: 0, settings: { RENDERHALL_LOG_LEVEL: 'debug' } });

it('S19: the log holds no key, target, link, state or inline data', async () => {
  const note = inline('note.txt', 'words that are nobody’s business');
  const { target, requestState, retry } = await server.first.begin('add_media', {
    files: [fileInput('a.mp4', 'abc'), note],
  });
  await server.first.put(target, 'too long');
  await server.first.put(target, 'abc');
  await retry();
  await retry();
  await server.first.call('add_media', { files: [{ ...note, size: 'big' }] });
  await caller(server.url, 'a-mistyped-key').send('tools/list');
  const { url } = await server.first.add('b.mp4', 'abc');
  const ticket = url.split('/')[4];
  for (const path of [
    `/media/${ticket}/b`,
    `/mcp/downloads/${ticket}`,
    `/mcp/${ticket}`,
    `/${ticket}`,
    `/media/${ticket}/%`,
    `/healthz?${ticket}`,
  ]) {
    await fetch(server.origin + path, { headers: { referer: url } });
  }
  await server.first.send('prompts/list');

  const log = await until(() => server.logs('api').includes('prompts/list') && server.logs('api'));
  const routes = log
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).req?.route);
  expect(routes).toEqual(expect.arrayContaining(['/mcp', '/mcp/uploads', '/mcp/downloads', '/media']));
  const signatures = [target.path, ticket, requestState].map((signed) => signed.split('.').at(-1));
  for (const secret of [server.apiKey, 'a-mistyped-key', note.data, ...signatures]) expect(log).not.toContain(secret);
});

it('S14, S15: the sweep removes expired uploads and states, and no asset’s bytes', async () => {
  const account = await server.newAccount();
  const { url } = await account.add('kept.mp4', 'kept');
  const { target } = await account.begin('add_media', { files: [fileInput('left.mp4', 'left')] });
  await account.put(target, 'left');
  const [{ objectKey }] = await server.sql(
    'SELECT "objectKey" FROM "Upload" WHERE "accountId" = $1 AND "objectKey" IS NOT NULL',
    [account.id],
  );

  const db = server.database;
  const uploads = new UploadSweeper(db, server.objects);
  await uploads.sweep();
  expect(await server.objects.head(objectKey)).toBeDefined();
  for (const table of ['Upload', 'ConsumedState'])
    await server.sql(`UPDATE "${table}" SET "expiresAt" = now() - interval '1 s'`);
  await uploads.sweep();
  expect([await db.upload.count(), await db.consumedState.count(), await server.objects.head(objectKey)]).toEqual([
    0,
    0,
    undefined,
  ]);
  expect(await (await fetch(url)).text()).toBe('kept');
});

describe('replicas', () => {
  it('share one call: any of them takes the upload, the retry and the poll', async () => {
    await using replica = await server.startReplica();
    const there = caller(replica.url, server.apiKey);
    const args = { files: [fileInput('shared.mp4', 'abc')] };
    const { target, requestState, retry } = await server.first.begin('add_media', args);
    await there.put(target, 'abc');
    const { taskId } = (await there.call('add_media', args, { requestState })).result;
    expect((await retry()).error.code).toBe(-32602);
    expect((await server.first.send('tasks/get', { taskId })).result.status).toBe('working');
  });

  it('give url targets, on the public URL, when that is https', async () => {
    await using replica = await server.startReplica({ RENDERHALL_PUBLIC_URL: 'https://render.example/base/' });
    const { target } = await caller(replica.url, server.apiKey).begin('add_media', {
      files: [fileInput('a.mp4', 'abc')],
    });
    expect([target.url, target.path]).toEqual([
      expect.stringMatching(/^https:\/\/render\.example\/base\/mcp\/uploads\//),
      undefined,
    ]);
  });

  it('are alive but not ready without a dependency, and answer 503 with its name', async () => {
    const lost = { S3_BUCKET: 'no-such-bucket', REDIS_URL: `redis://127.0.0.1:${await freePort()}` };
    let action = 'pass';
    using postgres = await startProxy(server.settings.DATABASE_URL, () => action);
    const DATABASE_URL = Object.assign(new URL(server.settings.DATABASE_URL), {
      port: new URL(postgres.url).port,
    }).href;
    await using replica = await server.startReplica({ ...lost, DATABASE_URL });
    const there = caller(replica.url, server.apiKey);
    const { target } = await there.begin('add_media', { files: [fileInput('a.mp4', 'abc')] });

    const ask = (path, method, headers, body) => fetch(replica.origin + path, { method, headers, body });
    const tus = { 'tus-resumable': '1.0.0', 'upload-offset': 0, 'content-type': 'application/offset+octet-stream' };
    const uploads = () => [there.put(target, 'abc'), ask(`/mcp${target.path}`, 'PATCH', tus, 'abc')];
    async function outage(request) {
      const response = await request;
      expect([response.status, response.headers.get('retry-after')]).toEqual([503, '5']);
      const { error, down } = await response.json();
      return down ?? error.code;
    }

    const pause = ask('/admin/api/queues/quick/pause', 'POST', { authorization: `Bearer ${server.operatorKey}` });
    expect(await Promise.all([ask('/readyz'), pause, ...uploads()].map(outage))).toEqual([
      ['valkey', 's3'],
      'QUEUE_UNAVAILABLE',
      'STORAGE_UNAVAILABLE',
      'STORAGE_UNAVAILABLE',
    ]);
    action = 'cut';
    const call = ask('/mcp', 'POST', { authorization: 'Bearer a-key-to-look-up' });
    expect(await Promise.all([call, ...uploads()].map(outage))).toEqual(Array(3).fill('DATABASE_UNAVAILABLE'));
  });

  it('answer a waiting call on SIGTERM, and then exit although a listen stream is open', async () => {
    await using replica = await server.startReplica();
    const there = caller(replica.url, server.apiKey, {});
    const listening = there
      .send('subscriptions/listen', { notifications: { resourceSubscriptions: ['renderhall://docs/authoring.md'] } })
      .catch(() => {});
    const waiting = there.tool('render', { timeline: CARD, label: 'waits', waitSeconds: 50 });
    await until(async () => (await server.first.tool('list_jobs', { query: 'waits' })).jobs.length > 0);

    const began = Date.now();
    await replica[Symbol.asyncDispose]();
    expect((await waiting).state).toBe('queued');
    await listening;
    expect(Date.now() - began).toBeLessThan(5000);
  });

  // Last, because it takes the first key away.
  it('that boot together with a changed key replace the old one, and keep the account', async () => {
    const { assetId } = await server.first.add('before.mp4', 'abc');
    const replicas = await Promise.all([1, 2, 3].map(() => server.startReplica({ RENDERHALL_API_KEY: 'the-new-key' })));
    await Promise.all(replicas.map((replica) => replica[Symbol.asyncDispose]()));
    expect((await server.first.send('tools/list')).status).toBe(401);
    expect((await caller(server.url, 'the-new-key').tool('get_media', { assetId })).name).toBe('before.mp4');
  });
});
