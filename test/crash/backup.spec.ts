import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { Spend } from '@renderhall/accounts';
import { Home } from '../../apps/cli/src/stack/home.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { useServer } from '../e2e/mcp-server.js';
import { bytesAt, caller, CARD, inline, sha256 } from '../e2e/mcp-wire.js';
import { runCli, startCli } from '../support/cli.js';
import { tempFolder, until } from '../support/index.js';
import { clientsFor } from '../support/servers.js';

const server = useServer();
const cwd = tempFolder('backups');

/** The command as docs/backup.md gives it. */
function documented(name, RENDERHALL_HOME) {
  const [, words] = new RegExp(`^renderhall (${name} [^#\n]*)`, 'm').exec(readFileSync('docs/backup.md', 'utf8'));
  return runCli(words.trim().split(' '), { RENDERHALL_HOME }, cwd);
}

/** Every asset of an account, with the hash of the bytes that its link gives. */
async function assetsOf({ tool }) {
  const { assets } = await tool('list_media', {});
  const fetched = async (assetId) => sha256(await bytesAt((await tool('download_media', { assetId, link: true })).url));
  return Promise.all(assets.map(async (asset) => ({ ...asset, fetched: await fetched(asset.assetId) })));
}

let up;
afterAll(() => (up?.child.kill(), up?.ended));

it('a backup of a running service restores into an empty home, with every asset, key and waiting job, which pays no more', async () => {
  const [first, second] = [server.first, await server.newAccount()].map((account) => account.declaring({}));
  const add = async (account, name) => (await account.tool('add_media', { files: [inline(name, name)] })).outputs[0];
  await first.tool('render', { timeline: CARD });
  const deleted = await add(second, 'deleted.txt');
  expect(await documented('backup', server.home)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('2 files'),
  });

  await second.tool('delete_media', { assetId: deleted.assetId });
  await add(second, 'later.txt');
  const before = [await assetsOf(first), await assetsOf(second)];
  await server.process('worker-1').stop();
  await server.database.account.updateMany({ where: { name: { not: 'default' } }, data: { monthlyCapUsd: 5 } });
  const waiting = await Promise.all(
    [first, second].map((account) => account.tool('render', { timeline: CARD, waitSeconds: 0 })),
  );
  expect((await documented('backup', server.home)).code).toBe(0);
  const folder = join(cwd, 'backup');
  const files = readdirSync(folder, { recursive: true })
    .map((path) => join(folder, path))
    .filter((path) => statSync(path).isFile());
  expect([files.length, files.filter((path) => statSync(path).mode & 0o077)]).toEqual([5, []]);

  const home = tempFolder('restored');
  const output = files.find((path) => path.includes('/outputs/'));
  const bytes = readFileSync(output);
  writeFileSync(output, Buffer.from(bytes).reverse());
  expect(await documented('restore', home)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${output} is missing or damaged`),
  });
  writeFileSync(output, bytes);
  expect(await documented('restore', home)).toMatchObject({ code: 0, stderr: '' });

  const PORT = `${await freePort()}`;
  up = startCli(['up'], { RENDERHALL_HOME: home, PORT });
  await until(() => up.output.stdout.includes('is ready'));
  const restored = [first, second].map(({ token }) => caller(`http://127.0.0.1:${PORT}/mcp`, token, {}));
  const jobs = await Promise.all(
    restored.map(({ tool }, index) => tool('get_job', { jobId: waiting[index].jobId, waitSeconds: 40 })),
  );
  expect(jobs.map(({ state }) => state)).toEqual(['succeeded', 'succeeded']);
  const { database, close } = clientsFor(new Home(home).readAddresses().settings);
  const paying = new Spend(database).reserve(await database.job.findUnique({ where: { id: waiting[1].jobId } }), 1);
  await expect(paying.finally(close)).rejects.toMatchObject({ code: 'OUTCOME_UNKNOWN' });
  expect([(await assetsOf(restored[0])).slice(1), (await assetsOf(restored[1])).slice(1)]).toEqual(before);
  expect(before.flat().map(({ sha256: hash, fetched }) => hash === fetched)).toEqual([true, true]);
});

it('restores nothing over a service that is in use', async () => {
  const { code, stderr } = await runCli(['restore', 'backup'], server.settings, cwd);
  expect([code, stderr, await server.database.job.count()]).toEqual([1, expect.stringContaining('in use'), 5]);
});

it('a backup names an asset that the bucket has lost', async () => {
  const { objectKey } = await server.database.asset.findFirst();
  await server.objects.delete([objectKey]);
  expect(await runCli(['backup', 'another'], server.settings, cwd)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(objectKey),
  });
});
