import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { useServer } from './mcp-server.js';
import { CARD, inline } from './mcp-wire.js';

// With no worker, a job stays unfinished until it is cancelled.
const server = useServer({ workers: 0 });

it('T8: an account sees and reuses nothing of another’s', async () => {
  const [owner, other] = [await server.newAccount(), await server.newAccount()];
  const { assetId, jobId } = await owner.add('mine.mp4', 'abc');

  for (const method of ['tasks/get', 'tasks/cancel', 'tasks/update']) {
    expect((await other.send(method, { taskId: jobId, inputResponses: {} })).error.code).toBe(-32602);
  }
  const calls = [
    ['get_job', { jobId }],
    ['cancel_job', { jobId }],
    ['get_media', { assetId }],
    ['delete_media', { assetId }],
    ['transcode', { source: assetId }],
    ['transcode', { source: assetId, dryRun: true }],
  ];
  for (const call of calls) expect((await other.tool(...call)).error.code).toBe('NOT_FOUND');
  expect([await other.tool('list_jobs', {}), await other.tool('list_media', {})]).toEqual([
    { jobs: [] },
    { assets: [] },
  ]);
  expect((await owner.tool('get_job', { jobId })).state).toBe('queued');
});

it('a revoked key stops working once the second for which it is remembered is over', async () => {
  const account = await server.newAccount();
  expect((await account.send('tools/list')).status).toBe(200);
  await server.sql('UPDATE "ApiKey" SET "revokedAt" = now() WHERE "accountId" = $1', [account.id]);
  await sleep(1100);
  expect((await account.send('tools/list')).status).toBe(401);
});

describe('lists', () => {
  it('page newest first, with no gap or repeat', async () => {
    const account = await server.newAccount();
    await account.call('add_media', { files: Array.from({ length: 60 }, (_, index) => inline(`${index}.txt`, 'x')) });
    await server.sql('UPDATE "Asset" SET "createdAt" = $2 WHERE "accountId" = $1', [account.id, new Date(0)]);
    await account.call('add_media', { files: [inline('100%.txt', 'x')] });

    const names = [];
    let page = {};
    do {
      page = await account.tool('list_media', { cursor: page.nextCursor });
      names.push(...page.assets.map(({ name }) => name));
    } while (page.nextCursor);
    expect([names[0], names.length, new Set(names).size]).toEqual(['100%.txt', 61, 61]);
    expect((await account.tool('list_media', { query: '%.TXT' })).assets).toHaveLength(1);
  });

  it('filter jobs by state and label', async () => {
    const account = await server.newAccount();
    const start = async (label) => (await account.call('render', { timeline: CARD, label })).result.taskId;
    const [spring, autumn] = [await start('Spring promo'), await start('Autumn promo')];
    await account.tool('cancel_job', { jobId: spring });
    const ids = async (args) => (await account.tool('list_jobs', args)).jobs.map(({ jobId }) => jobId);
    expect([await ids({}), await ids({ state: 'queued' }), await ids({ query: 'spring' })]).toEqual([
      [autumn, spring],
      [autumn],
      [spring],
    ]);
  });
});

describe('deleting an asset', () => {
  it('is refused while a job needs it, and afterwards ends its links', async () => {
    const account = await server.newAccount();
    const { assetId, jobId, url } = await account.add('a.mp4', 'abc');
    expect((await account.tool('delete_media', { assetId })).error).toEqual({
      code: 'ASSET_IN_USE',
      message: expect.stringContaining(jobId),
    });
    await account.tool('cancel_job', { jobId });
    expect(await account.tool('delete_media', { assetId })).toEqual({ assetId, deleted: true });
    expect((await fetch(url)).status).toBe(404);
  });

  it('either loses to a job that is being admitted or stops it', async () => {
    const account = await server.newAccount();
    for (let round = 0; round < 15; round++) {
      const { assetId, jobId } = await account.add(`race-${round}.mp4`, 'abc');
      await account.tool('cancel_job', { jobId });
      const deleting = new Promise((resolve) => setTimeout(resolve, round)).then(() =>
        account.tool('delete_media', { assetId }),
      );
      const [started, deleted] = await Promise.all([account.tool('transcode', { source: assetId }), deleting]);
      expect([
        [undefined, 'ASSET_IN_USE'],
        ['NOT_FOUND', undefined],
      ]).toContainEqual([started?.error.code, deleted.error?.code]);
    }
  });
});
