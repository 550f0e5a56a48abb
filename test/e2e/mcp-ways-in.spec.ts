import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describeInChromium, launchChromium } from '../support/browser.js';
import { connectTo, until } from '../support/index.js';
import { startProxy } from '../support/tcp-proxy.js';
import { clip, noise, secondsOf } from './mcp-media.js';
import { behindNginx } from './mcp-nginx.js';
import { useSharedServer } from './mcp-server.js';
import { bytesAt, caller, sha256, TASKS } from './mcp-wire.js';

const server = useSharedServer();
const take = clip();
const run = promisify(execFile);
let account, nginx;
beforeAll(async () => ([account, nginx] = await Promise.all([server.newAccount(), behindNginx(server)])));
afterAll(() => nginx.stop());

/** The main job: a title card, and then a second of the footage. */
const edit = (source) => ({
  timeline: {
    scenes: [
      { duration: 1, layers: [{ text: 'Hello' }] },
      { source, from: 0.5, duration: 1 },
    ],
  },
});

function expectMaster(job, bytes) {
  expect(job).toMatchObject({ state: 'succeeded', outputs: [{ sha256: sha256(bytes), width: 160 }] });
  expect(secondsOf(bytes)).toBeCloseTo(2, 1);
}

describe('the main job passes through', () => {
  it.each([
    ['Tasks with files', () => server.url, true],
    ['files alone', () => server.url, false],
    ['nginx, under a prefix', () => nginx.url, true],
  ])('%s', async (_, url, tasks) => {
    await using client = await connectTo({ url: url(), apiKey: account.apiKey }, { tasks });
    const made = [];
    // The second file is large enough to go by tus, and larger than nginx lets in by default.
    const files = [take.path, noise(8e6).path];
    const { job, paths } = await client.run(
      'render',
      { ...edit(take.name), files, waitSeconds: 50 },
      { onTask: (task) => made.push(task) },
    );
    expectMaster(job, readFileSync(paths[0]));
    expect(made.length > 0).toBe(tasks);
  });

  it('Tasks alone', async () => {
    const host = account.declaring({ [TASKS]: {} });
    const { assetId, uploadUrl } = await host.tool('create_upload', {});
    await fetch(uploadUrl, { method: 'PUT', body: take.bytes });
    const { taskId } = (await host.call('render', edit(assetId))).result;
    const job = await until(async () => (await host.send('tasks/get', { taskId })).result.result.structuredContent);
    expectMaster(job, await bytesAt(job.outputs[0].url));
  });

  it.each([
    ['2025-06-18', () => server.url],
    ['2025-11-25', () => nginx.url],
  ])('a %s client with curl, which hears of progress', async (version, url) => {
    const requestInit = { headers: { authorization: `Bearer ${account.apiKey}` } };
    // The SDK always offers its newest version.
    const offering = (to, init) => fetch(to, { ...init, body: init.body?.replace('2025-11-25', version) });
    const transport = new StreamableHTTPClientTransport(new URL(url()), { requestInit, fetch: offering });
    const client = new Client({ name: 'older', version: '1' });
    await client.connect(transport);
    expect(transport.protocolVersion).toBe(version);
    // Having listed the tools, the client holds each result against its output schema.
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(
      (await account.send('tools/list')).result.tools.map(({ name }) => name),
    );
    expect(JSON.stringify(tools)).not.toContain('x-mcp-file');

    const notes = [];
    const options = { onprogress: (note) => notes.push(note) };
    const tool = async (name, args) =>
      (await client.callTool({ name, arguments: args }, undefined, options)).structuredContent;
    const { assetId, uploadUrl } = await tool('create_upload', { name: take.name });
    expect((await tool('list_media', {})).assets[0].state).toBe('uploading');
    await tool('get_media', { assetId, waitSeconds: 0.3 });
    expect(notes.splice(0)[0].message).toBe('Uploading, 0 bytes so far');
    await run('curl', ['-fsT', take.path, uploadUrl]);
    const job = await tool('render', { ...edit(assetId), waitSeconds: 50 });
    expectMaster(job, (await run('curl', ['-fs', job.outputs[0].url], { encoding: 'buffer' })).stdout);
    expect(notes[0]).toMatchObject({ total: 100, message: expect.stringMatching(/, \d+%/) });
    expect(notes.every(({ progress }, index) => index === 0 || progress > notes[index - 1].progress)).toBe(true);
    await client.close();
  });

  it('the Inspector’s CLI', async () => {
    const { assetId } = await account.add(take.name, take.bytes);
    const cwd = join(import.meta.dirname, '../../node_modules/@modelcontextprotocol/inspector-cli/build');
    const call = [
      '--method',
      'tools/call',
      '--tool-name',
      'render',
      '--tool-arg',
      'waitSeconds=50',
      `timeline=${JSON.stringify(edit(assetId).timeline)}`,
    ];
    const args = ['cli.js', '--cli', server.url, '--header', `Authorization: Bearer ${account.apiKey}`, ...call];
    const job = JSON.parse((await run(process.execPath, args, { cwd })).stdout).structuredContent;
    expectMaster(job, await bytesAt(job.outputs[0].url));
  });
});

describeInChromium('the upload page, behind nginx', () => {
  let browser, host;
  beforeAll(async () => {
    browser = await launchChromium();
    host = caller(nginx.url, account.apiKey, {});
  });
  afterAll(() => browser.close());

  async function open(args, options, base = nginx.base) {
    const { assetId, pageUrl } = await host.tool('create_upload', args);
    const page = await browser.newPage({ viewport: { width: 360, height: 640 }, ...options });
    const [requests, complaints] = [[], []];
    page.on('request', (request) => requests.push(request));
    page.on('pageerror', (error) => complaints.push(error));
    page.on('console', (line) => /Content.Security.Policy/.test(line.text()) && complaints.push(line.text()));
    page.on('dialog', (dialog) => dialog.accept());
    const response = await page.goto(pageUrl.replace(nginx.base, base));
    const asset = () => host.tool('get_media', { assetId });

    /** Waits for a heading, and checks what must hold in every state. SCREENSHOTS names a folder to keep them in. */
    async function shows(name) {
      await page.getByRole('heading', { name }).waitFor();
      expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBe(0);
      expect([complaints, requests.filter((request) => !request.url().startsWith(base))]).toEqual([[], []]);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) });
    }
    const pick = (path) => page.locator('#picker:visible input').setInputFiles(path);
    return { assetId, page, response, requests, asset, shows, pick };
  }

  it('takes a dropped file through the main job', async () => {
    const { assetId, page, response, asset, shows } = await open({}, { viewport: { width: 1000, height: 640 } });
    expect(response.headers()['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
    await page.getByText('Choose a file').waitFor();
    await shows('Send a file');
    const dataTransfer = await page.evaluateHandle(
      (bytes) => {
        const transfer = new DataTransfer();
        transfer.items.add(new File([new Uint8Array(bytes)], 'Überfahrt & more.mp4'));
        return transfer;
      },
      [...take.bytes],
    );
    await page.dispatchEvent('h1', 'drop', { dataTransfer });
    await shows('File received');
    expect(await asset()).toMatchObject({ name: 'Überfahrt & more.mp4', state: 'ready' });
    const job = await host.tool('render', { ...edit(assetId), waitSeconds: 50 });
    expectMaster(job, await bytesAt(job.outputs[0].url));
  });

  it('carries on after a lost connection and a reload, and starts again for another file', async () => {
    const [first, file] = [noise(20e6), noise(20e6, 'A_long_name_from_a_phone_2027_01_02_at_10_15_00.wav')];
    // After so many more bytes, the one connection that carries them falls silent, or every connection is cut.
    let [bytesLeft, fault] = [9e6, 'hang'];
    using line = await startProxy(nginx.base, (chunk) => {
      if ((bytesLeft -= chunk.length) > 0) return 'pass';
      if (fault === 'hang') bytesLeft = Infinity;
      return fault;
    });
    const phone = { colorScheme: 'dark', hasTouch: true, isMobile: true };
    const { page, requests, asset, shows, pick } = await open({}, phone, `${line.url}/render`);
    const stored = (bytes) => until(async () => (await asset()).receivedBytes >= bytes && bytesLeft === Infinity);

    await pick(first.path);
    await stored(8e6);
    await page.reload();
    await shows('Carry on sending');

    [bytesLeft, fault] = [12e6, 'cut'];
    await pick(file.path);
    await shows('Connection lost');
    await until(async () => (await asset()).receivedBytes >= 8e6);
    [bytesLeft, fault] = [3e6, 'hang'];
    await page.evaluate('dispatchEvent(new Event("online"))');
    await stored(8e6);
    await shows('Sending');

    await page.reload();
    await pick(file.path);
    await page.getByText('File received').waitFor();
    expect(await asset()).toMatchObject({ name: file.name, sha256: sha256(file.bytes) });
    const offsets = requests.flatMap((request) => request.headers()['upload-offset'] ?? []).map(Number);
    expect(offsets.slice(0, 2)).toEqual([0, 0]);
    expect(offsets.length).toBeGreaterThanOrEqual(4);
    expect(Math.min(...offsets.slice(2))).toBeGreaterThanOrEqual(8e6);
  });

  it('explains a file of the wrong size, one that is not media, and a link that has expired', async () => {
    const { assetId, page, shows, pick } = await open({ size: 500 });
    await pick(take.path);
    await page.getByRole('alert').getByText('This link is for a file of 500 bytes').waitFor();
    await pick({ name: 'broken.mp4', mimeType: 'video/mp4', buffer: Buffer.alloc(500, 1) });
    await shows('This file cannot be used');
    expect(await page.getByRole('alert').textContent()).toContain('broken.mp4');
    await host.tool('delete_media', { assetId });
    await page.reload();
    await shows('This link has expired');
  });
});
