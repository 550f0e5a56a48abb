import { describe, expect, it } from '@jest/globals';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { connect, listedDownloads } from '@renderhall/mcp-files';
import { until } from '../support/index.js';
import { useServer } from './mcp-server.js';
import { bytesAt, CARD, FILES, inline, sha256, TASKS } from './mcp-wire.js';

const server = useServer();
const LONG = {
  width: 1920,
  height: 1080,
  scenes: Array.from({ length: 30 }, (_, index) => ({ duration: 20, layers: [{ text: `${index}`, fadeIn: 19 }] })),
};

function taskWhen(account, taskId, isThere) {
  return until(async () => {
    const { result } = await account.send('tasks/get', { taskId });
    return isThere(result) && result;
  });
}

async function finished(account, name, args) {
  const { taskId } = (await account.call(name, args)).result;
  return taskWhen(account, taskId, ({ status }) => status !== 'working');
}

describe('a task', () => {
  it('T2, T3, S16-S18: is its job, and ends with targets that can be fetched at once', async () => {
    const outputs = [{ name: 'card.mp4' }, { format: 'gif', download: false }];
    const { result: task } = await server.first.call('render', { timeline: CARD, outputs });
    expect(task).toMatchObject({
      resultType: 'task',
      taskId: expect.stringMatching(/^job_/),
      status: 'working',
      ttlMs: null,
    });
    expect(task.requestState).toBeUndefined();

    // What counts is the first call's declaration, not that of the poll.
    const poller = server.first.declaring({ [TASKS]: {} });
    const { result } = await taskWhen(poller, task.taskId, ({ status }) => status === 'completed');
    const { _meta, ...visible } = result;
    const [target, ...others] = listedDownloads(result);
    const bytes = await bytesAt(server.url + target.path);
    expect([target.name, target.mimeType, target.size, others]).toEqual(['card.mp4', 'video/mp4', bytes.length, []]);
    expect(result.structuredContent).toMatchObject({
      jobId: task.taskId,
      state: 'succeeded',
      progress: 1,
      outputs: [{ sha256: sha256(bytes), duration: 1 }, {}],
    });
    expect(JSON.stringify(visible)).not.toMatch(/\/downloads\/|\/media\//);

    await until(
      async () =>
        listedDownloads((await poller.send('tasks/get', { taskId: task.taskId })).result.result)[0].path !==
        target.path,
    );
  });

  it('S16: gives links and no targets if its first call did not declare downloads', async () => {
    const { taskId } = (await server.first.declaring({ [TASKS]: {} }).call('render', { timeline: CARD })).result;
    const { result } = await taskWhen(server.first, taskId, ({ status }) => status === 'completed');
    const [{ url, sha256: hash }] = result.structuredContent.outputs;
    expect([listedDownloads(result), sha256(await bytesAt(url))]).toEqual([[], hash]);
    expect(listedDownloads((await server.first.call('get_job', { jobId: taskId })).result)).toHaveLength(1);
  });

  it('T5: completes with isError, naming the file, when its job fails', async () => {
    const task = await finished(server.first, 'transcode', {
      source: 'bad.mp4',
      files: [inline('bad.mp4', Buffer.alloc(500, 1))],
    });
    const error = { code: 'MEDIA_UNREADABLE', message: expect.stringContaining('bad.mp4') };
    expect(task).toMatchObject({
      status: 'completed',
      result: { isError: true, structuredContent: { state: 'failed', error } },
    });

    const [{ assetId }] = (await server.first.tool('list_media', { query: 'bad.mp4' })).assets;
    expect((await server.first.tool('transcode', { source: assetId })).error).toEqual(error);
  });

  it('T7, T9: reports its stage and time left, paces polls by it, and stays cancelled', async () => {
    const { taskId } = (await server.first.call('render', { timeline: LONG })).result;
    const task = await taskWhen(server.first, taskId, ({ statusMessage }) =>
      /^Rendering, \d+%, about [\d.]+ \w+ left$/.test(statusMessage),
    );
    expect(task.pollIntervalMs).toBeGreaterThan(250);

    expect((await server.first.send('tasks/cancel', { taskId })).result.resultType).toBe('complete');
    expect((await server.first.send('tasks/get', { taskId })).result.status).toBe('cancelled');
    expect(await server.first.tool('get_job', { jobId: taskId, waitSeconds: 1 })).toMatchObject({
      state: 'cancelled',
      outputs: [],
    });
  });

  it('T6, T7: is unchanged by a cancel or an update once it has ended', async () => {
    const { taskId } = await finished(server.first, 'render', { timeline: CARD });
    for (const method of ['tasks/cancel', 'tasks/update']) {
      expect((await server.first.send(method, { taskId, inputResponses: {} })).result.resultType).toBe('complete');
    }
    expect((await server.first.tool('cancel_job', { jobId: taskId })).state).toBe('succeeded');
  });
});

describe('without Tasks', () => {
  it('T1: a call waits for its job, or returns it as it stands', async () => {
    const account = server.first.declaring({});
    expect(await account.tool('render', { timeline: CARD, waitSeconds: 50 })).toMatchObject({
      state: 'succeeded',
      outputs: [{ url: expect.any(String) }],
    });
    const { jobId, state } = await account.tool('render', { timeline: LONG, waitSeconds: 0 });
    expect(['queued', 'running']).toContain(state);
    expect((await account.tool('cancel_job', { jobId })).state).toBe('cancelled');
  });

  it('B15: a client of 2025 gets the tools without files, and links', async () => {
    const client = new Client({ name: 'older', version: '1' });
    const headers = { authorization: `Bearer ${server.apiKey}` };
    await client.connect(new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers } }));
    expect(JSON.stringify(await client.listTools())).not.toContain('x-mcp-file');
    const { structuredContent } = await client.callTool({ name: 'render', arguments: { timeline: CARD } });
    expect((await fetch(structuredContent.outputs[0].url)).status).toBe(200);
    await client.close();
  });

  it('every tool’s result fits its output schema, by the SDK’s own check', async () => {
    const { client } = await connect({ url: server.url, token: server.apiKey, tasks: false, approve: () => true });
    await client.listTools();
    const call = async (name, args) => {
      const { isError, structuredContent } = await client.callTool({ name, arguments: args });
      expect(isError ? structuredContent : 'fine').toBe('fine');
      return structuredContent;
    };
    const {
      jobId,
      outputs: [{ assetId }],
    } = await call('render', { timeline: CARD, label: 'A card' });
    await call('transcode', { source: assetId, dryRun: true });
    await call('inspect_media', { source: assetId });
    await call('add_media', { files: [inline('notes.txt', 'Some words.')] });
    expect((await call('get_job', { jobId, includeRequest: true })).request).toEqual({ timeline: CARD });
    for (const name of ['list_jobs', 'list_media']) await call(name, {});
    await call('cancel_job', { jobId });
    for (const name of ['get_media', 'delete_media']) await call(name, { assetId });
    await client.close();
  });
});

describe('outputs', () => {
  it('an inspection shows images, and neither it nor add_media offers a download', async () => {
    const video = await bytesAt((await server.first.declaring({}).tool('render', { timeline: CARD })).outputs[0].url);
    for (const account of [server.first, server.first.declaring({ [TASKS]: {}, [FILES]: {} })]) {
      const added = (await finished(account, 'add_media', { files: [inline('card.mp4', video)] })).result;
      const source = added.structuredContent.outputs[0].assetId;
      const seen = (await finished(account, 'inspect_media', { source, at: [0, 0.5] })).result;
      const images = seen.content.filter(({ type }) => type === 'image');
      expect(images).toMatchObject(Array(2).fill({ mimeType: 'image/jpeg', data: expect.stringMatching(/^\/9j\//) }));
      expect(seen.structuredContent.shown).toEqual([0, 0.5]);
      for (const result of [added, seen]) expect(JSON.stringify(result)).not.toMatch(/"url"|"downloads"/);
    }
  });

  it('an HLS ladder downloads as a tar, and its link plays', async () => {
    const { result } = await finished(server.first, 'render', { timeline: CARD, outputs: [{ format: 'hls' }] });
    const tar = await bytesAt(server.url + listedDownloads(result)[0].path);
    const { url, sha256: hash } = await server.first.tool('get_media', {
      assetId: result.structuredContent.outputs[0].assetId,
    });
    expect([sha256(tar), url]).toEqual([hash, expect.stringMatching(/\/master\.m3u8$/)]);

    const master = await fetch(url);
    expect([master.headers.get('content-type'), master.headers.get('access-control-allow-origin')]).toEqual([
      'application/vnd.apple.mpegurl',
      '*',
    ]);
    const firstEntry = (playlist, base) => new URL(/^[^#\n].*/m.exec(playlist)[0], base);
    const rung = firstEntry(await master.text(), url);
    const segmentUrl = firstEntry(await (await fetch(rung)).text(), rung);
    const segment = await bytesAt(segmentUrl);
    expect(segment.length > 100 && tar.includes(segment)).toBe(true);
    expect(await bytesAt(segmentUrl, { headers: { range: 'bytes=-10' } })).toEqual(segment.subarray(-10));
    for (const name of ['missing.m4s', 'constructor', '%00'])
      expect((await fetch(new URL(name, url))).status).toBe(404);
  });

  it('deleting a source purges the work cached from it, and keeps what was made', async () => {
    const account = await server.newAccount();
    const [{ assetId, sha256: hash }] = (await finished(account, 'render', { timeline: CARD })).result.structuredContent
      .outputs;
    const { result } = await finished(account, 'transcode', { source: assetId, outputs: [{ width: 80 }] });
    const cached = await server.sql(
      'SELECT "objectKey" FROM "CacheEntry" WHERE "accountId" = $1 AND $2 = ANY(sources)',
      [account.id, hash],
    );
    const keys = [...cached.map(({ objectKey }) => objectKey).filter(Boolean), `outputs/${account.id}/${assetId}`];
    const stored = () => Promise.all(keys.map(async (key) => Boolean(await server.objects.head(key))));
    expect(keys.length).toBeGreaterThan(1);
    expect(await stored()).not.toContain(false);

    await account.tool('delete_media', { assetId });
    expect(await stored()).not.toContain(true);
    expect(
      await server.sql('SELECT 1 FROM "CacheEntry" WHERE "accountId" = $1 AND $2 = ANY(sources)', [account.id, hash]),
    ).toEqual([]);
    expect((await fetch(server.url + listedDownloads(result)[0].path)).status).toBe(200);
  });
});
