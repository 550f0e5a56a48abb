import { afterAll, describe, expect, it } from '@jest/globals';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { copyFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFolder } from '../../apps/cli/src/package-folder.js';
import { freePort } from '../../apps/cli/src/stack/ports.js';
import { folderServer, ORDERS } from '../../libs/mcp-files/src/testing/folder-server.js';
import { runCli } from '../support/cli.js';
import { newBucket, newDatabase, sharedStack, tempFolder, until } from '../support/index.js';
import { bridgeCommand, host } from './host-bridge.js';
import { clip, noise, secondsOf } from './mcp-media.js';

const stack = sharedStack();
afterAll(() => stack.stop());

const local = { RENDERHALL_HOME: stack.home };
const card = (background) => ({ width: 160, height: 90, scenes: [{ background, duration: 0.5 }] });

describe('with Renderhall', () => {
  it('C4: runs the main job from paths to paths, with progress, and shows the model no target', async () => {
    const folder = tempFolder();
    copyFileSync(clip().path, join(folder, 'take.mp4'));
    copyFileSync(noise(1_200_000).path, join(folder, 'music.wav'));
    await using bridge = await host(folder, local);
    const { client, call, errors } = bridge;

    const { tools } = await client.listTools();
    expect(JSON.stringify(tools)).not.toContain('x-mcp-file');
    expect(client.getInstructions()).toContain(folder);
    const uri = 'renderhall://docs/authoring.md';
    expect((await client.listResources()).resources).toContainEqual(expect.objectContaining({ uri }));
    expect((await client.readResource({ uri })).contents[0].text).toContain('scenes');

    const notes = [];
    const timeline = { scenes: [{ source: 'take.mp4', duration: 1 }], audio: [{ source: join(folder, 'music.wav') }] };
    const args = { timeline, outputs: [{ name: 'cut.mp4' }] };
    const result = await call('render', args, { onprogress: ({ message }) => notes.push(message) });
    const path = join(folder, 'renderhall-output/cut.mp4');
    expect(result.structuredContent).toMatchObject({ state: 'succeeded', paths: [path] });
    expect(secondsOf(readFileSync(path))).toBeCloseTo(1, 0);
    expect(notes).toContain('Uploading, 100%');
    expect(JSON.stringify(result)).not.toMatch(/credentials|downloads|http:/);
    expect(client.getInstructions() + JSON.stringify(result)).toContain('Look before you cut');

    const missing = await call('transcode', { source: 'gone.mov' });
    expect(missing).toMatchObject({ isError: true, content: [{ text: expect.stringContaining('does not exist') }] });

    const refusal = async (tool, args) => (await call(tool, args)).content[0].text;
    const deep = JSON.parse('['.repeat(500) + ']'.repeat(500));
    expect(await refusal('generate', { params: { deep } })).toBe('The arguments are nested more than 64 deep.');
    expect(await refusal('speak', { text: 'a'.repeat(19e6) })).toMatch(/^The body is over the limit/);
    expect((await refusal('transcode', { source: 'a'.repeat(1e6) })).length).toBeLessThan(10_000);

    const variants = join(tempFolder(), 'private.csv');
    writeFileSync(variants, 'password\nswordfish\n');
    const probing = await refusal('render', { timeline: { scenes: [{ source: '/{{password}}' }] }, variants });
    expect(probing).toBe(`Not read: the rows of ${variants} name files, so it must be in an allowed folder.`);
    expect(errors).toEqual([]);
  });

  it('shakes hands while a first set-up is still running, and announces its tools afterwards', async () => {
    const folder = tempFolder();
    const options = {
      setUp: ['-e', 'setInterval(() => fs.existsSync("done") && process.exit(), 20); setTimeout(process.exit, 60_000)'],
      bridge: bridgeCommand().args,
      logPath: join(folder, 'set-up.log'),
      patienceMs: 0,
    };
    const script = `import("${packageFolder}/scripts/stand-in.js").then((m) => m.standIn(${JSON.stringify(options)}))`;
    await using bridge = await host(folder, local, { args: ['-e', script] });
    expect((await bridge.client.listTools()).tools).toEqual([]);

    const announced = Promise.withResolvers();
    bridge.client.setNotificationHandler(ToolListChangedNotificationSchema, announced.resolve);
    writeFileSync(join(folder, 'done'), '');
    await announced.promise;
    expect((await bridge.call('list_jobs')).structuredContent).toHaveProperty('jobs');
    expect(bridge.errors).toEqual([]);
  });

  it('hands back a job that outlasts the wait, and a later bridge saves it once and replaces nothing', async () => {
    const folder = tempFolder();
    writeFileSync(join(folder, 'late.mp4'), 'precious');
    const flags = ['--output', '.'];
    const first = await host(folder, local, { flags });
    const args = { timeline: card('teal'), outputs: [{ name: 'late.mp4' }], waitSeconds: 0 };
    const { jobId, next } = (await first.call('render', args)).structuredContent;
    expect(next).toContain('get_job');
    await first.client.close();

    await using second = await host(folder, local, { flags });
    const collect = async () => (await second.call('get_job', { jobId, waitSeconds: 45 })).structuredContent.paths;
    const paths = [join(folder, 'late-2.mp4')];
    expect([...(await Promise.all([collect(), collect()])), await collect()]).toEqual([paths, paths, paths]);
    expect(readdirSync(folder)).toEqual(['late-2.mp4', 'late.mp4']);
    expect(readFileSync(join(folder, 'late.mp4'), 'utf8')).toBe('precious');
  });

  it('starts one stack for two bridges, shakes hands before it is up, and leaves it to the other', async () => {
    const env = { RENDERHALL_HOME: tempFolder('stack'), PORT: `${await freePort()}`, RENDERHALL_WORKERS: '0' };
    Object.assign(env, { DATABASE_URL: await newDatabase(), ...(await newBucket()) });
    for (const name of ['HOME', 'XDG_CACHE_HOME', 'RENDERHALL_TOOLCHAIN']) env[name] = process.env[name] ?? '';
    await using cleanup = new AsyncDisposableStack();
    cleanup.defer(async () => expect((await runCli(['down'], env)).stderr).toBe('Stopped.\n'));

    const [first, second] = await Promise.all([host(tempFolder(), env), host(tempFolder(), env)]);
    cleanup.use(second);
    await first.client.close();
    await until(async () => (await second.client.listTools()).tools.length > 0);
    const result = await second.call('list_jobs');
    expect(result.structuredContent).toEqual({ jobs: [] });
    expect(second.client.getInstructions() + JSON.stringify(result)).toContain('Look before you cut');
    expect(second.errors).toEqual([]);
    const printed = () => readFileSync(join(env.RENDERHALL_HOME, 'logs/up.log'), 'utf8');
    await until(() => /-- env RENDERHALL_HOME=\S+ node \S+renderhall.js mcp\n/.test(printed()));
  });
});

describe('with another server', () => {
  function project() {
    const [folder, outside] = [tempFolder(), join(tempFolder(), 'diary.txt')];
    mkdirSync(join(folder, '.private'));
    for (const path of ['notes.txt', '.env.txt', '.private/key.txt'])
      writeFileSync(join(folder, path), 'some long notes');
    writeFileSync(outside, 'a private diary');
    symlinkSync(outside, join(folder, 'link.txt'));
    return { folder, outside };
  }
  const save = (file) => ['save_to_folder', { folderId: 'a', file }] as const;

  it('C3: sends only visible files in the allowed folders to a host that cannot ask', async () => {
    const { folder, outside } = project();
    const server = await folderServer();
    await using bridge = await host(folder, { RENDERHALL_URL: server.url });
    for (const path of [outside, 'link.txt', '.env.txt', '.private/key.txt', '../missing.txt']) {
      expect((await bridge.call(...save(path))).content[0].text).toMatch(/^Not sent/);
    }
    expect(server.staged.size).toBe(0);
    expect((await bridge.call(...save('notes.txt'))).structuredContent.files['file-1'].size).toBe(15);
    expect((await bridge.client.listResources()).resources).toEqual([]);
  });

  it('C3: asks a 2025 host’s user about any other file, by its real path', async () => {
    const { folder, outside } = project();
    const server = await folderServer();
    const answers = [{ action: 'decline' }, { action: 'accept', content: { send: true } }];
    const questions = [];
    const answer = ({ message }) => answers[questions.push(message) - 1];
    await using bridge = await host(folder, { RENDERHALL_URL: server.url }, { answer });
    expect((await bridge.call(...save('link.txt'))).content[0].text).toMatch(/chose not to send/);
    expect(server.staged.size).toBe(0);
    await bridge.call(...save('link.txt'));
    expect(server.runs).toHaveLength(1);
    expect(questions).toEqual([expect.stringContaining(outside), expect.stringContaining(outside)]);
  });

  it('leaves a task running when the host gives up on its call, and still saves its file', async () => {
    const { folder } = project();
    const started = Promise.withResolvers();
    const server = await folderServer({
      work: (task, result) => task.status('Converting').then(() => started.resolve({ task, result })),
    });
    await using bridge = await host(folder, { RENDERHALL_URL: server.url });
    const giveUp = new AbortController();
    const options = { signal: giveUp.signal, onprogress: ({ message }) => message === 'Converting' && giveUp.abort() };
    await expect(bridge.call('convert', { file: 'notes.txt' }, options)).rejects.toThrow('aborted');
    await bridge.client.listTools();

    const { task, result } = await started.promise;
    await task.complete(result);
    await until(() => readFileSync(join(folder, 'renderhall-output/orders.csv'), 'utf8') === ORDERS);
    expect(task.signal.aborted).toBe(false);
  });

  it('serves a 2026-07-28 host: it asks, outwaits the call limit, and saves the task’s download', async () => {
    const { folder, outside } = project();
    const gate = Promise.withResolvers();
    const server = await folderServer({ work: (task, result) => gate.promise.then(() => task.complete(result)) });
    const options = {
      versionNegotiation: { mode: { pin: '2026-07-28' } },
      capabilities: { elicitation: { form: {} } },
    };
    const client = new Client({ name: 'host', version: '1' }, options);
    client.setRequestHandler('elicitation/create', () => ({ action: 'accept', content: { send: true } }));
    await client.connect(
      new StdioClientTransport(bridgeCommand(folder, { RENDERHALL_URL: server.url }, ['--wait', '1'])),
    );
    await using cleanup = new AsyncDisposableStack();
    cleanup.defer(() => client.close());

    const convert = () => client.callTool({ name: 'convert', arguments: { file: outside } });
    const { callId } = await until(async () => (await convert()).structuredContent);
    gate.resolve();
    const path = join(folder, 'renderhall-output/orders.csv');
    const wait = () => client.callTool({ name: 'wait_for_call', arguments: { callId } });
    await until(async () => (await wait()).content[0].text === `Saved ${path}`);
    expect(readFileSync(path, 'utf8')).toBe(ORDERS);
  });
});
