import { request } from 'node:http';
import { describe, expect, it } from '@jest/globals';
import { useServer } from './mcp-server.js';
import { caller, CARD, FILES, inline, TASKS } from './mcp-wire.js';

const server = useServer({ workers: 0, settings: { RENDERHALL_ALLOWED_HOSTS: 'render.example' } });

/** `fetch` will not send a Host of our choosing. */
function statusWith(headers) {
  return new Promise((resolve, reject) => {
    const options = { method: 'POST', headers: { authorization: `Bearer ${server.apiKey}`, ...headers } };
    request(server.url, options, (response) => resolve(response.resume().statusCode))
      .on('error', reject)
      .end();
  });
}

describe('the door', () => {
  it.each([undefined, 'wrong'])('refuses the key %s with a challenge', async (key) => {
    const response = await fetch(server.url, {
      method: 'POST',
      headers: key ? { authorization: `Bearer ${key}` } : {},
    });
    expect([response.status, response.headers.get('www-authenticate')]).toEqual([
      401,
      expect.stringMatching(/^Bearer/),
    ]);
  });

  it('B7: refuses a Host or an Origin that is not its own', async () => {
    // 415 is the MCP layer's answer to a request with no body, so it shows that the request got in.
    const cases = [
      { host: 'other.example' },
      { origin: 'https://other.example' },
      { origin: 'null' },
      { host: 'render.example' },
      { origin: server.origin },
    ];
    expect(await Promise.all(cases.map(statusWith))).toEqual([403, 403, 403, 415, 415]);
  });

  it('stores only a hash of the key', async () => {
    const rows = await server.sql('SELECT * FROM "ApiKey"');
    expect(rows.length).toBeGreaterThan(0);
    expect(JSON.stringify(rows)).not.toContain(server.apiKey);
  });
});

describe('protocol errors', () => {
  it.each([
    ['an unknown method', ['tasks/list', {}], 404, -32601],
    ['a header that differs from the body', ['tools/call', { name: 'render' }, { 'mcp-name': 'other' }], 400, -32020],
    ['an unknown tool', ['tools/call', { name: 'nothing' }], 200, -32602],
    ['an unknown task', ['tasks/get', { taskId: 'job_0' }], 200, -32602],
    ['an unknown resource', ['resources/read', { uri: 'renderhall://docs/../package.json' }], 200, -32602],
    ['a made-up state', ['tools/call', { name: 'list_jobs', requestState: 'v1.a.b' }], 200, -32602],
  ])('%s', async (_, message, status, code) => {
    expect(await server.first.send(...message)).toMatchObject({ status, error: { code } });
  });

  it('an undeclared extension', async () => {
    const bare = server.first.declaring({});
    const upload = await bare.call('add_media', { files: [{ id: 'a', mimeType: 'video/mp4', size: 9 }] });
    for (const answer of [upload, await bare.send('tasks/get', { taskId: 'job_0' })]) {
      expect(answer).toMatchObject({ status: 400, error: { code: -32021 } });
    }
  });
});

describe('what a client sees', () => {
  const list = async (extensions) =>
    (await caller(server.url, server.apiKey, extensions).send('tools/list')).result.tools;
  const START = ['files', 'label', 'dryRun', 'idempotencyKey', 'webhookUrl', 'waitSeconds'];
  const ARGUMENTS = {
    add_media: ['urls', 'attachments', ...START],
    render: ['timeline', 'outputs', 'variants', ...START, 'maxCostUsd'],
    transcode: ['source', 'outputs', 'from', 'to', 'loudness', ...START],
    speak: ['text', 'source', 'voice', 'loudness', 'outputs', ...START, 'maxCostUsd'],
    generate: ['model', 'prompt', 'inputs', 'params', ...START, 'maxCostUsd'],
    transcribe: ['source', 'language', ...START, 'maxCostUsd'],
    inspect_media: ['source', 'from', 'to', 'at', ...START],
    list_models: ['kind', 'query'],
    get_job: ['jobId', 'waitSeconds', 'includeRequest'],
    list_jobs: ['state', 'query', 'cursor'],
    cancel_job: ['jobId'],
    create_upload: ['name', 'size'],
    get_media: ['assetId', 'waitSeconds', 'cursor'],
    download_media: ['assetId', 'link'],
    list_media: ['query', 'cursor'],
    delete_media: ['assetId'],
  };
  const argumentsOf = (tools) => tools.map(({ name, inputSchema }) => [name, Object.keys(inputSchema.properties)]);

  it('S1: both extensions, and instructions', async () => {
    const { capabilities, instructions } = (await server.first.send('server/discover')).result;
    expect(capabilities.extensions).toEqual({ [FILES]: { upload: {}, maxInlineBytes: 1048576 }, [TASKS]: {} });
    expect(instructions).toContain('assetId');
  });

  it('S2: these tools and arguments, with files marked', async () => {
    const tools = await list();
    expect(argumentsOf(tools)).toEqual(Object.entries(ARGUMENTS));
    const marked = tools[1].inputSchema.properties.files.items['x-mcp-file'];
    expect(marked).toEqual({ accept: expect.arrayContaining(['video/*', 'application/octet-stream']), maxSize: 100e9 });
    const hinted = (hint) => tools.filter(({ annotations }) => annotations[hint]).map(({ name }) => name);
    expect(hinted('readOnlyHint')).toEqual([
      'list_models',
      'get_job',
      'list_jobs',
      'get_media',
      'download_media',
      'list_media',
    ]);
    expect(hinted('destructiveHint')).toEqual(['cancel_job', 'delete_media']);
  });

  it('S3: the same tools without files, if it does not declare the extension', async () => {
    const expected = Object.entries(ARGUMENTS).map(([name, names]) => [name, names.filter((each) => each !== 'files')]);
    expect(argumentsOf(await list({}))).toEqual(expected);
  });

  it('schemas within the limits of hosts', async () => {
    const tools = await list();
    expect(
      JSON.stringify(tools.map(({ name, description, inputSchema }) => [name, description, inputSchema])).length,
    ).toBeLessThan(32_000);
    expect(JSON.stringify(tools)).not.toContain('$ref');
    for (const { description, inputSchema, outputSchema } of tools) {
      for (const name of Object.keys(inputSchema.properties)) expect(name).toMatch(/^[\w.-]{1,64}$/);
      expect(description.length).toBeLessThan(4096);
      expect([inputSchema.type, outputSchema.type]).toEqual(['object', 'object']);
      expect(inputSchema.anyOf ?? inputSchema.oneOf ?? inputSchema.allOf).toBeUndefined();
    }
  });

  it('examples in descriptions that the tools accept', async () => {
    const [, render, transcode] = await list();
    const example = ({ description }) => JSON.parse(/\{.*\}/.exec(description)[0]);
    const files = ['take2.mov', 'pier.jpg', 'logo.png', 'music.mp3', 'talk.mov'].map((name) => inline(name, 'x'));
    expect((await server.first.tool('render', { timeline: example(render), files, dryRun: true })).scenes).toHaveLength(
      3,
    );
    expect((await server.first.tool('transcode', { ...example(transcode), files, dryRun: true })).duration).toBe(30);
  });

  it('every guide that it lists', async () => {
    const { resources } = (await server.first.send('resources/list')).result;
    expect(resources.map(({ uri }) => uri)).toContain('renderhall://docs/authoring.md');
    for (const { uri } of resources) {
      expect((await server.first.send('resources/read', { uri })).result.contents[0].text.length).toBeGreaterThan(50);
    }
  });
});

describe('argument errors', () => {
  const scene = (fields) => ({ timeline: { scenes: [fields] } });
  const twins = [inline('a.mp4', 'x'), inline('a.mp4', 'y')];

  it.each([
    ['render', scene({ duraton: 3 }), 'INVALID_ARGUMENT', 'scenes[0].duraton is unknown. Did you mean "duration"?'],
    ['get_job', { jobid: 'a' }, 'INVALID_ARGUMENT', 'Did you mean "jobId"?'],
    ['render', { timeline: CARD, waitSeconds: 51 }, 'INVALID_ARGUMENT', 'waitSeconds is 51'],
    ['render', { timeline: CARD, label: 'a\0' }, 'INVALID_ARGUMENT', 'label'],
    [
      'render',
      scene({ source: '/home/me/a.mp4' }),
      'NOT_FOUND',
      'scenes[0].source is /home/me/a.mp4, which is no asset',
    ],
    [
      'transcode',
      { source: 'http://127.0.0.1/a.mp4', dryRun: true },
      'URL_REFUSED',
      'source leads to http://127.0.0.1',
    ],
    ['transcode', { source: 'a.mp4', files: twins }, 'INVALID_ARGUMENT', 'two files have that name'],
    ['add_media', {}, 'INVALID_ARGUMENT', 'Give files or urls'],
    ['add_media', { files: [inline('a.mp4', '')] }, 'MEDIA_UNREADABLE', 'a.mp4 is empty'],
    ['list_jobs', { cursor: 'x' }, 'INVALID_ARGUMENT', 'cursor'],
    ['get_media', { assetId: 'ast_0' }, 'NOT_FOUND', 'list_media'],
  ])('%s names the field and the fix (%#)', async (name, args, code, message) => {
    const { result } = await server.first.call(name, args);
    expect(result).toMatchObject({
      isError: true,
      structuredContent: { error: { code, message: expect.stringContaining(message) } },
    });
    expect(result.content[0].text).toContain(message);
  });
});
