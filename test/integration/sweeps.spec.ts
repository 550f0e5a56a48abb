import { existsSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Logger } from '@nestjs/common';
import { Assets, BucketMarks, OrphanSweeper, Retention } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Locks, migrate, newId } from '@renderhall/database';
import { Scratch, WorkCache } from '@renderhall/render';
import { migrationsFolder } from '../../apps/cli/src/package-folder.js';
import { newBucket, newDatabase, tempFolder } from '../support/index.js';
import { clientsFor } from '../support/servers.js';

Logger.overrideLogger(false);

const LONG_AGO = new Date(0);
const opened = [];
afterAll(() => Promise.all(opened.map(({ close }) => close())));

/** A database, and the sweeps that a worker would run for it. */
async function newService(bucket) {
  const given = { DATABASE_URL: await newDatabase(), REDIS_URL: 'redis://unused', RENDERHALL_SECRET: 's'.repeat(32) };
  await migrate(given.DATABASE_URL, migrationsFolder);
  const clients = clientsFor({ ...given, ...bucket });
  const locks = new Locks(clients.config);
  opened.push(clients, { close: () => locks.onApplicationShutdown() });
  const { database: db, objects } = clients;
  const { id: accountId } = await db.account.create({ data: { id: newId('acc'), name: 'a' } });
  const marks = new BucketMarks(db, locks, objects);
  const store = (...keys) => Promise.all(keys.map((key) => objects.putBuffer(key, Buffer.from('x'))));
  return {
    ...clients,
    db,
    accountId,
    marks,
    store,
    keys: async () =>
      (await Array.fromAsync(objects.list(''))).map(({ key }) => key).filter((key) => !key.startsWith('marks/')),
    async sweep(graceMs) {
      await db.bucketMark.updateMany({ data: { markedAt: LONG_AGO, sweptAt: LONG_AGO } });
      await new OrphanSweeper(db, objects, marks).sweepIfDue(graceMs);
    },
    async asset(objectKey, more) {
      await store(objectKey);
      const data = {
        id: newId('ast'),
        accountId,
        state: 'ready',
        name: 'a',
        mimeType: 'a/b',
        size: 1,
        objectKey,
        ...more,
      };
      return (await db.asset.create({ data })).id;
    },
  };
}

describe('the orphan sweep', () => {
  it('deletes what no row names, once it is old, and nothing from before this database or outside our folders', async () => {
    const service = await newService(await newBucket());
    const { db, accountId } = service;
    await service.store('outputs/earlier');
    await service.sweep(0);
    await sleep(5);
    await service.asset('outputs/named', { copyKey: 'copies/named' });
    const entry = { hash: 'h', accountId, size: 1, result: {}, madeBy: '', usedBy: '' };
    await db.cacheEntry.create({ data: { ...entry, objectKey: 'cache/named' } });
    await db.upload.create({ data: { id: 'upl_1', accountId, expiresAt: LONG_AGO } });
    const kept = [
      'cache/named',
      'copies/named',
      'holiday/photo',
      'outputs/earlier',
      'outputs/named',
      'uploads/upl_1/tail',
    ];
    const orphans = ['cache/a', 'copies/a', 'imports/a', 'outputs/a', 'uploads/upl_2/a'];
    await service.store('cache/named', 'copies/named', 'holiday/photo', 'uploads/upl_1/tail', ...orphans);

    await service.sweep();
    expect(await service.keys()).toHaveLength(kept.length + orphans.length);
    await service.sweep(0);
    expect([await service.keys(), await service.marks.others()]).toEqual([kept, []]);
  });

  it('deletes nothing while two services share a bucket, and each can tell', async () => {
    const bucket = await newBucket();
    const [first, second] = [await newService(bucket), await newService(bucket)];
    for (const [round, service] of [first, first, second, first, second, second, first].entries()) {
      await service.sweep(0);
      await service.asset(`outputs/${round}`);
    }
    expect(await first.keys()).toHaveLength(7);
    expect([await first.marks.others(), await second.marks.others()]).toMatchObject([[{}], [{}]]);
  });

  it('spares what was made after the backup that a database has been put back to', async () => {
    const service = await newService(await newBucket());
    await service.sweep(0);
    const backedUp = await service.db.bucketMark.findFirst();
    await service.sweep(0);
    await service.asset('outputs/later');

    await service.db.asset.deleteMany();
    await service.db.bucketMark.update({ where: { id: 1 }, data: backedUp });
    await service.sweep(0);
    await service.sweep(0);
    expect(await service.keys()).toEqual(['outputs/later']);
  });
});

describe('retention', () => {
  let service;
  const sweep = (more) => {
    const config = Config.fromEnvironment({ ...service.settings, ...more });
    return new Retention(config, service.db, new Assets(service.db, service.objects)).sweep();
  };

  beforeAll(async () => {
    service = await newService(await newBucket());
    const old = (name) => service.asset(`outputs/${name}`, { createdAt: LONG_AGO });
    const job = (more) =>
      service.db.job.create({
        data: { id: newId('job'), accountId: service.accountId, tool: 't', request: {}, rootStepId: '', ...more },
      });
    const reading = async (name) => ({ inputs: { create: { assetId: await old(name) } } });
    await service.asset('outputs/new');
    await old('unused');
    await job({ finishedAt: LONG_AGO, ...(await reading('used-long-ago')) });
    await job({ finishedAt: new Date(), ...(await reading('used-today')) });
    await job(await reading('in-use'));
    const outputs = { create: { position: 0, download: true, assetId: await old('unannounced') } };
    await job({ finishedAt: LONG_AGO, outputs, webhook: { create: {} } });
  });

  it('deletes nothing unless it is set', async () => {
    await sweep();
    expect(await service.keys()).toHaveLength(6);
  });

  it('deletes only what no job has made or read in that time', async () => {
    await sweep({ RENDERHALL_RETENTION_DAYS: '30' });
    expect(await service.keys()).toEqual(
      ['in-use', 'new', 'unannounced', 'used-today'].map((name) => `outputs/${name}`),
    );
    expect(await service.db.asset.count()).toBe(4);
  });
});

it('the cache sheds its oldest work down to its size, but none that is in use or paid for', async () => {
  const { db, objects, accountId, settings, store, keys } = await newService(await newBucket());
  await db.job.create({ data: { id: 'running', accountId, tool: 't', request: {}, rootStepId: '' } });
  const entries = { paid: { isPaid: true }, pinned: { usedBy: 'running' }, oldest: {}, older: {}, newest: {} };
  for (const [age, [hash, more]] of Object.entries(entries).entries()) {
    const entry = { hash, accountId, size: 10, result: {}, madeBy: '', usedBy: '', lastUsedAt: new Date(age), ...more };
    await Promise.all([
      store(`cache/${hash}`),
      db.cacheEntry.create({ data: { ...entry, objectKey: `cache/${hash}` } }),
    ]);
  }
  await new WorkCache(Config.fromEnvironment({ ...settings, RENDERHALL_CACHE_BYTES: '25' }), db, objects).evict();
  expect(await keys()).toEqual(['cache/newest', 'cache/older', 'cache/paid', 'cache/pinned']);
});

it('the scratch sweep takes a dead worker’s folder, and leaves a live one’s', async () => {
  const config = { worker: { scratch: tempFolder(), cores: 1 } };
  const workers = [new Scratch(config), new Scratch(config), new Scratch(config)];
  for (const { own } of workers) utimesSync(own, LONG_AGO, LONG_AGO);
  await workers[1].touch();
  await workers[0].sweep();
  expect(workers.map(({ own }) => existsSync(own))).toEqual([true, true, false]);
});
