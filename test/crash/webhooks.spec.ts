import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { useServer } from '../e2e/mcp-server.js';
import { bytesAt, CARD, fileInput, inline, sha256 } from '../e2e/mcp-wire.js';
import { runCli } from '../support/cli.js';
import { until } from '../support/index.js';

/** By path: what arrived, and the statuses to answer with before 204. */
const [received, statuses] = [{}, {}];
async function receive(request, response) {
  const body = await text(request);
  const [output] = JSON.parse(body).data.outputs;
  const fetched = output?.url && sha256(await bytesAt(output.url));
  (received[request.url] ??= []).push({ body, headers: request.headers, fetched });
  if (request.url !== '/silent')
    response.writeHead(statuses[request.url]?.shift() ?? 204, { location: '/elsewhere' }).end();
}
const receiver = createServer((request, response) => void receive(request, response)).listen(0, '127.0.0.1');
await once(receiver, 'listening');
afterAll(() => receiver.close().closeAllConnections());

const { port } = receiver.address();
const origin = `http://127.0.0.1:${port}`;
const server = useServer({ settings: { RENDERHALL_PRIVATE_ORIGINS: origin } });

const notes = () => ({ files: [inline('a.txt', 'Some notes.')] });
const start = async (webhookUrl, tool = 'add_media', args = notes(), account = server.first) =>
  (await account.call(tool, { ...args, webhookUrl })).result.taskId;
/** Brings each retry forward, and gives the row once no more will be made. */
const settled = (jobId) =>
  until(async () => {
    const hook = await server.database.webhook.findUnique({ where: { jobId } });
    if (hook.dueAt === null) return hook;
    const where = { jobId, dueAt: { lt: new Date(Date.now() + 15_000) } };
    await server.database.webhook.updateMany({ where, data: { dueAt: new Date(0) } });
  });

it('is signed with the account’s secret, names files that can be fetched, and is retried with the same id', async () => {
  statuses['/done?token=hush'] = [503, 307];
  const jobId = await start(`${origin}/done?token=hush`, 'render', { timeline: CARD, label: 'Promo' });
  expect(await settled(jobId)).toMatchObject({ attempts: 3, problem: null, deliveredAt: expect.anything() });

  const { stdout } = await runCli(['accounts', 'webhook-secret', 'default'], { RENDERHALL_HOME: server.home });
  const attempts = received['/done?token=hush'];
  for (const { body, headers, fetched } of attempts) {
    expect(new Webhook(stdout.trim()).verify(body, headers)).toMatchObject({
      type: 'job.succeeded',
      data: { jobId, label: 'Promo', outputs: [{ sha256: fetched }] },
    });
  }
  expect(attempts.map(({ headers }) => headers['webhook-id'])).toEqual(Array(3).fill(jobId.replace('job', 'msg')));
  expect(received['/elsewhere']).toBeUndefined();
  expect(server.logs('worker-1') + server.logs('api')).not.toMatch(/hush|whsec_/);
});

it('tells of a failure, and stops at 410', async () => {
  statuses['/gone'] = [410];
  const jobId = await start(`${origin}/gone`, 'transcode', { source: 'a.txt', ...notes() });
  expect(await settled(jobId)).toMatchObject({
    attempts: 1,
    deliveredAt: null,
    problem: 'the receiver answered HTTP 410.',
  });
  expect(JSON.parse(received['/gone'][0].body)).toMatchObject({
    type: 'job.failed',
    data: { error: { code: expect.any(String) } },
  });
});

it('refuses a private address before any upload, and a name that leads to one when it connects', async () => {
  const args = { files: [fileInput('a.txt', 'Some notes.')], webhookUrl: `https://127.0.0.1:${port}/literal` };
  expect((await server.first.tool('add_media', args)).error.code).toBe('URL_REFUSED');
  const hook = await settled(await start(`https://localhost:${port}/named`));
  expect(hook).toMatchObject({ attempts: 1, problem: expect.stringContaining('a private address') });
});

it('is not held up by another account’s silent receiver', async () => {
  const other = await server.newAccount();
  await Promise.all(Array.from({ length: 20 }, () => start(`${origin}/silent`, 'add_media', notes(), other)));
  await until(() => received['/silent'].length >= 16);
  await settled(await start(`${origin}/prompt`));
  expect(await server.database.webhook.count({ where: { job: { accountId: other.id }, problem: { not: null } } })).toBe(
    0,
  );
});

it('outlives the workers: a job that is cancelled while none runs is announced later', async () => {
  await server.process('worker-1').stop('SIGKILL');
  const jobId = await start(`${origin}/later`);
  await server.first.tool('cancel_job', { jobId });
  await server.restart('worker-1');
  await settled(jobId);
  expect(received['/later'].map(({ body }) => JSON.parse(body).type)).toEqual(['job.cancelled']);
});
