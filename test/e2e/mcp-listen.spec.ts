import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { listedDownloads } from '@renderhall/mcp-files';
import { z } from 'zod';
import { post } from '../../libs/mcp-files/src/testing/raw-rpc.js';
import { connectTo, until } from '../support/index.js';
import { useSharedServer } from './mcp-server.js';
import { CARD, TASKS } from './mcp-wire.js';

const server = useSharedServer();
let replica, account;
beforeAll(async () => ([replica, account] = await Promise.all([server.startReplica(), server.newAccount()])));
afterAll(() => replica.stop());

const start = async (who) => (await who.call('render', { timeline: CARD })).result.taskId;
const listen = (taskIds) =>
  post(
    replica.url,
    'subscriptions/listen',
    { notifications: { taskIds } },
    { token: account.token, capabilities: { extensions: { [TASKS]: {} } } },
  );
const messagesIn = async (response) =>
  [...(await response.text()).matchAll(/^data: (.*)/gm)].map(([, json]) => JSON.parse(json));

/** A job that no worker will ever take, since it has no steps and the reconciler never looks at it. */
async function parkedJob() {
  const data = {
    id: `job_${Date.now()}`,
    accountId: account.id,
    tool: 'render',
    request: {},
    rootStepId: '',
    checkedAt: null,
  };
  return (await server.database.job.create({ data })).id;
}

it('T10, B12: pushes a task’s changes from another replica, grants only the caller’s own, and then closes', async () => {
  const [mine, theirs] = [await start(account), await start(await server.newAccount())];
  const [first, ...rest] = await messagesIn(await listen([mine, theirs, 'job_0', '\0']));
  const _meta = { 'io.modelcontextprotocol/subscriptionId': 1 };
  expect(first.params).toEqual({ notifications: { taskIds: [mine] }, _meta });
  expect(rest.pop()).toEqual({ jsonrpc: '2.0', id: 1, result: { resultType: 'complete', _meta } });
  for (const note of rest)
    expect(note).toMatchObject({ method: 'notifications/tasks', params: { taskId: mine, _meta } });
  expect(listedDownloads(rest.at(-1).params.result)).toHaveLength(1);
});

it('T10: reaches the SDK’s client', async () => {
  const taskId = await parkedJob();
  await using client = await connectTo({ url: replica.url, apiKey: account.token });
  const statuses = [];
  const params = z.looseObject({ status: z.string() });
  client.mcp.client.setNotificationHandler('notifications/tasks', { params }, ({ status }) => statuses.push(status));
  await client.mcp.client.listen({ taskIds: [taskId] });
  await until(() => statuses.length === 1);
  await account.send('tasks/cancel', { taskId });
  await until(() => statuses.length === 2);
  expect(statuses).toEqual(['working', 'cancelled']);
});

it('refuses a listener that has not declared Tasks, or whose filter is bad', async () => {
  const undeclared = await account
    .declaring({})
    .send('subscriptions/listen', { notifications: { taskIds: ['job_0'] } });
  expect(undeclared).toMatchObject({ status: 400, error: { code: -32021 } });
  expect((await account.send('subscriptions/listen', { notifications: { taskIds: 'job_0' } })).error.code).toBe(-32602);
});

it('B12: ends the stream with a result when its replica stops', async () => {
  const taskId = await parkedJob();
  const messages = messagesIn(await listen([taskId]));
  await replica.stop();
  await account.send('tasks/cancel', { taskId });
  expect((await messages).at(-1).result.resultType).toBe('complete');
});
