import { describe, expect, it } from '@jest/globals';
import { newId } from '@renderhall/database';
import { useSharedServer } from './mcp-server.js';

const server = useSharedServer();
const bearer = (key) => ({ authorization: `Bearer ${key}` });

function ask(route, headers, body, origin = server.origin) {
  const [method, path] = route.split(' ');
  return fetch(`${origin}/admin${path}`, { method, headers, body: body && JSON.stringify(body), redirect: 'manual' });
}
const read = async (path) => (await ask(`GET /api/${path}`, bearer(server.operatorKey))).json();

async function signIn(origin, key = server.operatorKey) {
  const header = (await ask('POST /api/session', {}, { key }, origin)).headers.get('set-cookie');
  return { header, cookie: header.split(';')[0] };
}

describe('access', () => {
  it.each([
    ...[
      '',
      '/api/session',
      '/api/activity',
      '/api/history',
      '/api/usage',
      '/api/jobs',
      '/api/jobs/x',
      '/api/jobs/x/request',
    ].map((path) => `GET ${path}`),
    ...[
      '/api/accounts',
      '/api/accounts/x',
      '/api/accounts/x/webhook-secret',
      '/queues',
      '/queues/api/queues',
      '/queues/static/favicon-32x32.png',
    ].map((path) => `GET ${path}`),
    ...[
      'jobs/x/cancel',
      'jobs/x/retry',
      'queues/x/pause',
      'queues/x/resume',
      'workers/x/drain',
      'workers/x/resume',
      'accounts',
      'accounts/x/keys',
    ].map((path) => `POST /api/${path}`),
    'PATCH /api/accounts/x',
    'DELETE /api/keys/x',
    'PUT /queues/api/queues/x/pause',
  ])('%s is for the operator alone', async (route) => {
    const statusWith = async (headers) => (await ask(route, headers)).status;
    const { cookie } = await signIn();
    for (const headers of [{}, bearer(server.apiKey), { cookie: `${cookie}x` }])
      expect(await statusWith(headers)).toBe(401);
    expect([200, 204, 400, 404]).toContain(await statusWith(bearer(server.operatorKey)));
  });

  it.each(['POST /api/queues/x/pause', 'PUT /queues/api/queues/x/pause'])(
    '%s takes a cookie only from our own pages',
    async (route) => {
      const { cookie } = await signIn();
      const statusWith = async (headers) => (await ask(route, { cookie, ...headers })).status;
      const others = [
        {},
        { origin: 'null' },
        { origin: 'http://127.0.0.1:1' },
        { 'sec-fetch-site': 'same-site' },
        { 'sec-fetch-site': 'cross-site' },
      ];
      for (const headers of others) expect(await statusWith(headers)).toBe(403);
      for (const headers of [{ origin: server.origin }, { 'sec-fetch-site': 'same-origin' }])
        expect(await statusWith(headers)).toBe(404);
    },
  );

  it('ends a session on the server when it is signed out or has expired', async () => {
    const statusOf = async ({ cookie }) => (await ask('GET /api/session', { cookie })).status;
    const [first, second] = [await signIn(), await signIn()];
    expect(first.header).toMatch(/^renderhall-\w+=[\w-]{43}; Max-Age=43200; Path=\/; HttpOnly; SameSite=Strict$/);
    await ask('DELETE /api/session', { cookie: first.cookie, origin: server.origin });
    expect([await statusOf(first), await statusOf(second)]).toEqual([401, 204]);
    await server.database.operatorSession.updateMany({ data: { expiresAt: new Date() } });
    expect(await statusOf(second)).toBe(401);
  });

  it('behind https and a prefix, with a new and short key', async () => {
    const token = (await signIn()).cookie.split('=')[1];
    const key = 'new secret';
    await using replica = await server.startReplica({
      RENDERHALL_PUBLIC_URL: 'https://render.test/hall',
      RENDERHALL_OPERATOR_KEY: key,
    });
    const get = (path, headers) => ask(`GET ${path}`, headers, undefined, replica.origin);
    const { header, cookie } = await signIn(replica.origin, key);
    expect(header).toMatch(/^__Host-.*; Secure/);
    expect((await get('/api/session', { cookie: cookie.replace(/=.*/, `=${token}`) })).status).toBe(401);
    expect(await (await get('/queues', { cookie })).text()).toContain('<base href="/hall/admin/queues/"');

    for (let guess = 0; guess < 30; guess++) expect((await get('/api/session', bearer(guess))).status).toBe(401);
    const afterwards = [
      await get('/api/session', bearer('one more')),
      await get('/api/session', bearer(key)),
      await get('/api/session', { cookie }),
    ];
    expect(afterwards.map(({ status }) => status)).toEqual([429, 429, 204]);
  });

  it('lets the page run only our own scripts, and never in a frame', async () => {
    for (const path of ['', '/queues']) {
      const policy = (await ask(`GET ${path}`, bearer(server.operatorKey))).headers.get('content-security-policy');
      expect(policy.split('; ')).toEqual(
        expect.arrayContaining(["default-src 'none'", "script-src 'self'", "frame-ancestors 'none'"]),
      );
    }
  });
});

it('pages and searches jobs, and counts an account’s spend in this month', async () => {
  const { id: accountId } = await server.newAccount();
  const at = new Date(Date.now() - 3 * 86_400_000);
  const job = (more) => ({
    id: newId('job'),
    accountId,
    tool: 'render',
    request: {},
    rootStepId: '',
    state: 'succeeded',
    createdAt: at,
    finishedAt: at,
    checkedAt: null,
    ...more,
  });
  const jobs = [
    job({ label: '100% Done' }),
    job({ state: 'failed', error: { code: 'DISK_FULL', message: 'No room for a_b.mov.' } }),
    ...Array.from({ length: 30 }, () => job()),
  ];
  await server.database.job.createMany({ data: jobs });
  const source = {
    id: newId('ast'),
    accountId,
    state: 'ready',
    name: 'Überfahrt.mov',
    mimeType: 'video/quicktime',
    size: 1,
  };
  await server.database.asset.create({ data: { ...source, inputOf: { create: { jobId: jobs[2].id } } } });
  const list = (query) => read(`jobs?${new URLSearchParams({ account: accountId, ...query })}`);
  const idsOf = ({ rows }) => rows.map(({ jobId }) => jobId);

  const first = await list();
  expect(first.counts).toEqual({ queued: 0, running: 0, succeeded: 31, failed: 1, cancelled: 0 });
  const both = [...idsOf(first), ...idsOf(await list({ cursor: first.nextCursor }))];
  expect([both.length, new Set(both)]).toEqual([32, new Set(jobs.map(({ id }) => id))]);
  const searches = {
    '%': 0,
    '% done': 0,
    disk_full: 1,
    'A_B.mov': 1,
    fahrt: 2,
    [jobs[3].id]: 3,
    [jobs[3].id.slice(0, 14)]: 3,
  };
  for (const [query, index] of Object.entries(searches))
    expect([query, idsOf(await list({ query }))]).toEqual([query, [jobs[index].id]]);
  for (const query of ['\\', 'message']) expect(idsOf(await list({ query }))).toEqual([]);
  expect((await list({ state: 'done' })).error.message).toContain('state');
  const { buckets } = await read('history?period=week');
  expect(buckets.findLast(({ start }) => new Date(start) <= at)).toMatchObject({ succeeded: 31, failed: 1 });

  const charge = (usd, createdAt) => ({
    id: `${accountId}-${usd}`,
    accountId,
    subject: '',
    model: accountId,
    usd,
    state: 'settled',
    createdAt,
  });
  await server.database.charge.createMany({
    data: [charge(0.25), charge(0.5), charge(9, new Date(Date.now() - 32 * 86_400_000))],
  });
  expect((await read(`accounts/${accountId}`)).usage.spentUsd).toBe(0.75);
  expect((await read('usage')).spend.models).toContainEqual({ model: accountId, usd: 0.75 });
});
