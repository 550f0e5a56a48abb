import { once } from 'node:events';
import { request } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { post, requestFor } from '../../libs/mcp-files/src/testing/raw-rpc.js';
import { until } from '../support/index.js';
import { useServer } from './mcp-server.js';
import { CARD, fileInput, inline, TASKS } from './mcp-wire.js';

// With no worker, a job stays unfinished. The API would die of anything that took more than this heap.
const server = useServer({ workers: 0, settings: { NODE_OPTIONS: '--max-old-space-size=400' } });

const many = (length, make) => Array.from({ length }, (_, index) => make(index));
const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

describe('a message', () => {
  const plain = () => requestFor('tools/call', { name: 'list_jobs', arguments: {} }, { token: server.apiKey });
  const changed = (from, to) => () => plain().body.replace(from, to);
  const long = 'a'.repeat(1e6);
  function* spaces() {
    for (;;) yield Buffer.alloc(1e6, ' ');
  }

  it.each([
    ['is not JSON', () => '{', 400, 'not JSON', -32700],
    ['is too large', () => Buffer.alloc(19e6, ' '), 413, 'over the limit of 18175318 bytes'],
    ['never ends', () => ReadableStream.from(spaces()), 413, 'over the limit'],
    ['is a batch', () => `[${plain().body}]`, 400, 'not a batch'],
    ['nests its arguments deeply', changed('"arguments":{', `$&"a":${nested(1e6)}`), 400, 'the limit is 64'],
    ['nests its _meta deeply', changed('"_meta":{', `$&"a":${nested(1e4)},`), 400, 'the limit is 64'],
    ['has millions of values', changed('{', `{"a":[${'{},'.repeat(2e6)}0],`), 413, 'the limit is 250000'],
    ['has a long id', changed('"id":1', `"id":"${long}"`), 400, 'may have 256 characters'],
    ['has a long progress token', changed('"_meta":{', `$&"progressToken":"${long}",`), 400, 'may have 256'],
    ['has a long tool name', changed('list_jobs', long), 413, 'Apart from its arguments'],
  ])('that %s is refused', async (_, body, status, said, code = -32600) => {
    const response = await fetch(server.url, { ...plain(), body: body(), duplex: 'half' });
    expect([response.status, (await response.json()).error]).toEqual([
      status,
      { code, message: expect.stringContaining(said) },
    ]);
  });

  it.each([
    [nested(4000), 400],
    [' '.repeat(20_000), 413],
    ['{"key":"\\u0000\\ud800","__proto__":{}}', 400],
  ])('to the operator’s API is held to limits too (%#)', async (body, status) => {
    expect((await fetch(`${server.origin}/admin/api/session`, { method: 'POST', body })).status).toBe(status);
  });
});

describe('arguments', () => {
  const scenes = (count, scene) => ({ timeline: { scenes: many(count, scene) } });
  const row = (index) => ({ a: index });

  it.each([
    ['add_media', { files: many(101, (n) => fileInput(`${n}.mp4`, 'a')) }, 'brings 101 files and URLs'],
    ['add_media', { urls: many(20_000, (n) => `https://media.example/${n}`), dryRun: true }, 'the limit is 100'],
    ['render', { ...scenes(101, (n) => ({ source: `https://media.example/${n}` })), dryRun: true }, 'the limit is 100'],
    ['render', scenes(2001, () => ({})), 'the limit is 2000'],
    ['render', { ...scenes(21, (n) => ({ source: `{{a}}-${n}` })), variants: many(1000, row) }, 'the limit is 20000'],
    // More than Postgres takes as the parameters of one query.
    ['render', scenes(700, (s) => ({ audio: many(100, (n) => ({ source: `ast_${s}_${n}` })) })), 'is no asset'],
    [
      'render',
      { ...scenes(1, () => ({})), ...Object.fromEntries(many(20_000, (n) => [`name${n}`, 1])) },
      'name0 is unknown',
    ],
  ])('of %s are refused by their number (%#)', async (tool, args, said) => {
    expect((await server.first.tool(tool, args)).error.message).toContain(said);
  });

  const files = [inline('a.txt', 'a\n1'), fileInput('b.mp4', 'b')];
  const CALLS = {
    render: { timeline: { scenes: [{ source: '{{a}}' }] }, variants: 'a.txt', files, idempotencyKey: 'a' },
    transcode: { source: 'a.txt', files: [files[0]], from: '0:01', label: 'a' },
    speak: { source: 'a.txt', files: [files[0]], outputs: [{ name: 'a' }], maxCostUsd: 1, dryRun: true },
    generate: { model: 'a', prompt: 'a', inputs: { a: 'a' }, params: { a: 1 }, webhookUrl: 'https://a.example' },
    add_media: { attachments: [{ download_url: 'https://a.example', file_id: 'a', file_name: 'a', mime_type: 'a' }] },
    create_upload: { name: 'a', size: 1 },
    list_jobs: { query: 'a', cursor: '1-a' },
    get_media: { assetId: 'a', cursor: '1' },
  };
  const ODD_TEXTS = ['"a\\u0000"', '"\\ud800"', '"__proto__"', `"${'\\\\'.repeat(50_000)}"`];
  const ODD_NUMBERS = ['1e999', '9007199254740991', '-1'];

  /** The JSON with each of its strings and numbers in turn, names included, replaced by each odd one. */
  const oddVersionsOf = (json) =>
    [...json.matchAll(/"[^"]*"|\d+/g)].flatMap(({ 0: token, index }) =>
      (token.startsWith('"') ? ODD_TEXTS : ODD_NUMBERS).map(
        (odd) => json.slice(0, index) + odd + json.slice(index + token.length),
      ),
    );

  it.each(Object.entries(CALLS))(
    'of %s get a short answer and no fault, whatever stands in them',
    async (name, args) => {
      const { apiKey: token } = await server.newAccount();
      const capabilities = { extensions: { 'io.modelcontextprotocol/files': { upload: {} }, [TASKS]: {} } };
      const { body, ...init } = requestFor('tools/call', { name, arguments: 'HERE' }, { token, capabilities });
      const faults = [];
      for (const json of oddVersionsOf(JSON.stringify(args))) {
        const response = await fetch(server.url, { ...init, body: body.replace('"HERE"', () => json) });
        const answer = await response.text();
        const isFault = !response.ok || answer.length > 40_000 || /INTERNAL|-32603/.test(answer);
        if (isFault) faults.push([json.slice(0, 400), answer.slice(0, 200)]);
      }
      expect(faults).toEqual([]);
    },
  );
});

describe('an account’s open requests', () => {
  it('may hold only so many bytes, which slow senders give back when they hang up', async () => {
    const [account, other] = [await server.newAccount(), await server.newAccount()];
    const { headers } = requestFor('tools/list', {}, { token: account.token });
    const senders = many(9, () => request(server.url, { method: 'POST', headers }).on('error', () => {}));
    const spaces = ' '.repeat(17e6);
    for (const sender of senders) sender.write(spaces);

    const [refused] = await Promise.any(senders.map((sender) => once(sender, 'response')));
    expect([refused.statusCode, refused.headers['retry-after']]).toEqual([429, '1']);
    expect((await other.send('tools/list')).status).toBe(200);
    for (const sender of senders) sender.destroy();
    await until(async () => (await account.send('tools/call', { name: 'speak', arguments: { a: spaces } })).result);
  });

  it('may listen to only so many tasks', async () => {
    const account = await server.newAccount();
    const { taskId } = (await account.call('render', { timeline: CARD })).result;
    const options = { token: account.token, capabilities: { extensions: { [TASKS]: {} } } };
    const notifications = { taskIds: [taskId, ...many(999, (index) => `job_${index}`)] };
    const listen = () => post(server.url, 'subscriptions/listen', { notifications }, options);

    const streams = await Promise.all(many(10, listen));
    expect((await listen()).status).toBe(429);
    await account.send('tasks/cancel', { taskId });
    await Promise.all(streams.map((stream) => stream.text()));
    await until(async () => (await listen()).ok);
  });

  it('wait for its turn outside the pool, so that 50 racing calls hold up no other account', async () => {
    const [account, other] = [await server.newAccount(), await server.newAccount()];
    await server.database.account.update({ where: { id: account.id }, data: { maxWaitingJobs: 30 } });
    const calls = await server.database.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${account.id}))`;
      const racing = many(50, () => account.call('render', { timeline: CARD }));
      const waiting = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'`;
      await until(async () => (await server.sql(waiting)).length > 1);
      expect((await other.call('render', { timeline: CARD })).result.status).toBe('working');
      expect(await server.sql(waiting)).toHaveLength(2);
      return racing;
    });
    const outcomes = (await Promise.all(calls)).map(
      ({ result }) => result.status ?? result.structuredContent.error.code,
    );
    expect(outcomes.sort()).toEqual([...Array(20).fill('LIMIT_EXCEEDED'), ...Array(30).fill('working')]);
  });
});
