import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { METRICS } from '@renderhall/monitoring';
import { post } from '../../libs/mcp-files/src/testing/raw-rpc.js';
import { runCli } from '../support/cli.js';
import { newDatabase, tempFolder, until } from '../support/index.js';
import { useSharedServer } from './mcp-server.js';
import { caller, CARD, fileInput, inline, tusAt } from './mcp-wire.js';

const server = useSharedServer();
const cli = (...args) => runCli(args, { RENDERHALL_HOME: server.home });

const statusesOf = (answers) => answers.map(({ status }) => status).sort((a, b) => a - b);

async function limitedTo(data) {
  const account = await server.newAccount();
  await server.database.account.update({ where: { id: account.id }, data });
  return account;
}

it('makes an account with limits and a second key, and revokes the first', async () => {
  const first = JSON.parse((await cli('accounts', 'create', 'Stüdio 1', '--stored-bytes', '1.5GB', '--json')).stdout);
  const second = (await cli('keys', 'create', 'Stüdio 1', '--name', 'ci')).stdout.trim();
  await caller(server.url, first.key).tool('create_upload', { name: 'ours', size: 2000 });
  const { stdout } = await cli('accounts', 'set', 'Stüdio 1', '--monthly-cap', '12.5', '--waiting-jobs', '3');
  expect(stdout).toMatch(/Stüdio 1 +2KB of 1\.5GB +0 of 3 .*\$0\.00 of \$12\.5/);

  await cli('keys', 'revoke', first.id);
  await until(async () => (await caller(server.url, first.key).send('tools/list')).status === 401);
  expect((await caller(server.url, second).tool('list_media', {})).assets).toMatchObject([{ name: 'ours' }]);
  const listed = (await cli('keys', 'list', 'Stüdio 1', '--json')).stdout;
  expect(JSON.parse(listed)).toMatchObject([
    { revokedAt: expect.any(String) },
    { name: 'ci', revokedAt: null, usedAt: expect.any(String) },
  ]);
  expect(listed).not.toMatch(/rh_|hash/);
  expect(await cli('keys', 'create', 'nobody')).toMatchObject({ code: 2, stderr: 'There is no account nobody.\n' });
});

describe('limits', () => {
  it('refuses files over the stored bytes before any is uploaded, until something is deleted', async () => {
    const account = await limitedTo({ maxStoredBytes: 100 });
    const { assetId } = await account.tool('create_upload', { size: 60 });
    const args = { files: [fileInput('a.txt', 'a'.repeat(30)), fileInput('b.txt', 'b'.repeat(30))] };
    expect((await account.tool('add_media', args)).error).toEqual({
      code: 'LIMIT_EXCEEDED',
      message: expect.stringContaining('has 40 left, but this needs 60'),
    });
    expect((await account.tool('create_upload', { size: 41 })).error.code).toBe('LIMIT_EXCEEDED');
    await account.tool('delete_media', { assetId });
    expect((await account.call('add_media', args)).result.uploads).toHaveLength(2);
  });

  it('holds uploads of no stated size to it too, even when they come at once', async () => {
    const account = await limitedTo({ maxStoredBytes: 100 });
    const links = await Promise.all([1, 2, 3, 4].map(() => account.tool('create_upload', {})));
    const [last, body] = [links.pop(), 'a'.repeat(60)];
    const answers = await Promise.all(links.map(({ uploadUrl }) => fetch(uploadUrl, { method: 'PUT', body })));
    expect(statusesOf(answers)).toEqual([204, 413, 413]);
    expect(await tusAt(last.resumableUrl).patch(0, body, { 'upload-length': 60 })).toBe(413);
  });

  it('counts a call’s files from when their targets are given, even for calls that race', async () => {
    const account = await limitedTo({ maxStoredBytes: 100 });
    const start = (name) => account.call('add_media', { files: [fileInput(name, 'a'.repeat(40))] });
    const results = (await Promise.all(['a', 'b', 'c', 'd'].map(start))).map(({ result }) => result);
    expect(results.filter(({ uploads }) => uploads)).toHaveLength(2);
    expect(results.find(({ isError }) => isError).content[0].text).toContain('Unfinished uploads hold 80');
    expect((await account.tool('create_upload', { size: 21 })).error.code).toBe('LIMIT_EXCEEDED');
  });

  it('lets a file that is sent again take the room of its abandoned upload, and counts it once', async () => {
    const account = await limitedTo({ maxStoredBytes: 100 });
    const body = 'a'.repeat(90);
    const { target } = await account.begin('add_media', { files: [fileInput('a.txt', body)] });
    expect((await account.add('a.txt', body)).size).toBe(90);
    expect((await account.put(target, body)).status).toBe(404);
    expect((await account.tool('create_upload', { size: 10 })).error).toBeUndefined();
  });

  it('refuses a job over the account’s own count before its upload', async () => {
    const account = await limitedTo({ maxWaitingJobs: 0 });
    expect((await account.tool('add_media', { files: [fileInput('a.txt', 'a')] })).error.code).toBe('LIMIT_EXCEEDED');
  });

  it('answers 429 over the request rate, to that account alone', async () => {
    const { apiKey: token } = await limitedTo({ maxRequestsPerMinute: 3 });
    const answers = await Promise.all([1, 2, 3, 4, 5].map(() => post(server.url, 'tools/list', {}, { token })));
    expect(statusesOf(answers)).toEqual([200, 200, 200, 429, 429]);
    expect(Number(answers.find(({ ok }) => !ok).headers.get('retry-after'))).toBeGreaterThan(30);
    expect((await server.first.send('tools/list')).status).toBe(200);
  });
});

describe('watching', () => {
  const scrape = (key, { origin } = server) =>
    fetch(`${origin}/metrics`, { headers: { authorization: `Bearer ${key}` } });

  it('logs JSON that names the job and the account, and gives the operator every documented metric', async () => {
    const account = await server.newAccount();
    const { jobId } = await account.declaring({}).tool('render', { timeline: CARD });
    await account.declaring({}).tool('transcode', { source: 'a.txt', files: [inline('a.txt', 'Notes.')] });
    const linesOf = (name) =>
      server
        .logs(name)
        .split('\n')
        .filter((line) => line.includes(account.id))
        .map(JSON.parse);
    await until(() => linesOf('worker-1').some((line) => line.jobId === jobId && line.msg === 'job ended'));
    expect(linesOf('api')).toContainEqual(expect.objectContaining({ jobId, msg: 'job admitted' }));
    expect(linesOf('api')).toContainEqual(expect.objectContaining({ res: { statusCode: 200 } }));

    expect((await scrape(account.apiKey)).status).toBe(401);
    const text = await (await scrape(server.operatorKey)).text();
    const namesIn = (source, pattern) => new Set(source.match(pattern));
    const names = new Set(Object.keys(METRICS).map((name) => `renderhall_${name}`));
    expect(namesIn(text, /^renderhall_\w+/gm)).toEqual(names);
    expect(namesIn(readFileSync('docs/monitoring.md', 'utf8'), /renderhall_\w+/g)).toEqual(names);
    const alerted = namesIn(readFileSync('deploy/alerts.yml', 'utf8'), /renderhall_\w+/g);
    expect([...alerted].filter((name) => !names.has(name))).toEqual([]);
  });

  it('still answers a scrape when Postgres has gone', async () => {
    await using replica = await server.startReplica({
      DATABASE_URL: new URL('gone', server.settings.DATABASE_URL).href,
      RENDERHALL_API_KEY: '',
    });
    const text = await (await scrape(server.operatorKey, replica)).text();
    expect(text).toContain('renderhall_dependency_up{dependency="postgres"} 0');
    expect(text).toContain('renderhall_dependency_up{dependency="s3"} 1');
  });
});

describe('doctor', () => {
  async function faults(settings) {
    const { code, stdout } = await runCli(['doctor', '--json'], { ...server.settings, ...settings });
    const found = JSON.parse(stdout).filter(({ status }) => status === 'failed');
    return { code, ...Object.fromEntries(found.map(({ name, found: fault, fix }) => [name, `${fault} ${fix}`])) };
  }

  it('passes a sound service, and leaves nothing in its bucket', async () => {
    expect(await faults({ S3_PUBLIC_URL: server.settings.S3_ENDPOINT })).toEqual({ code: 0 });
    expect(await Array.fromAsync(server.objects.list('doctor/'))).toEqual([]);
  });

  it('names each fault and its fix', async () => {
    const FONTCONFIG_FILE = join(tempFolder(), 'fonts.conf');
    writeFileSync(FONTCONFIG_FILE, '<fontconfig/>');
    const REDIS_URL = server.settings.REDIS_URL.replace(/:\w+@/, ':wrong@');
    expect(
      await faults({ FONTCONFIG_FILE, REDIS_URL, DATABASE_URL: await newDatabase(), S3_BUCKET: 'missing' }),
    ).toEqual({
      code: 1,
      fonts: expect.stringContaining('Missing: Noto Sans'),
      migrations: expect.stringContaining('renderhall migrate'),
      valkey: expect.stringMatching(/WRONGPASS.*REDIS_URL/),
      bucket: expect.stringMatching(/HTTP 404.*make the bucket/),
    });
  });
});
