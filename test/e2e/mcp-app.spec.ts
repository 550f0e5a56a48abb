import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { listen } from '../../libs/mcp-files/src/testing/loopback.js';
import { describeInChromium, launchChromium } from '../support/browser.js';
import { tempFolder, until } from '../support/index.js';
import { clip } from './mcp-media.js';
import { useSharedServer } from './mcp-server.js';
import { bytesAt, CARD, FILES, inline, sha256 } from './mcp-wire.js';
import { MARKUP, play, watchedPage } from './watched-page.js';

const server = useSharedServer();

describeInChromium('the MCP App, in a host built on the MCP Apps SDK', () => {
  let browser, account, hostScript;
  beforeAll(async () => {
    const output = { path: tempFolder('host') };
    const config = { mode: 'none', entry: join(import.meta.dirname, 'mcp-app-host.js'), output };
    execFileSync(process.execPath, ['-e', `require('@rspack/core').rspack(${JSON.stringify(config)}, () => {})`]);
    hostScript = join(output.path, 'main.js');
    [browser, account] = await Promise.all([launchChromium(), server.newAccount()]);
  });
  afterAll(() => browser.close());

  /** Does what a host does with a model's call. `relay` stands between the app and the server. */
  async function show(name, args, { extensions = {}, theme = 'light', relay = (call) => call() } = {}) {
    const client = account.declaring(extensions);
    const { _meta } = (await client.send('tools/list')).result.tools.find((tool) => tool.name === name);
    const [resource] = (await client.send('resources/read', { uri: _meta.ui.resourceUri })).result.contents;
    expect(resource.mimeType).toBe('text/html;profile=mcp-app');

    const origin = await listen((_request, response) => response.setHeader('content-type', 'text/html').end());
    const { page, expectQuiet } = await watchedPage(browser, [origin, server.origin], {
      viewport: { width: 600, height: 560 },
    });
    await page.exposeFunction('callTool', (params) =>
      relay(async () => (await client.send('tools/call', params)).result),
    );
    await page.goto(origin);
    await page.addScriptTag({ path: hostScript });
    await page.evaluate((parameters) => window.mount(...parameters), [resource, theme]);
    const { result } = await client.call(name, args);
    await page.evaluate((args) => window.bridge.sendToolInput({ arguments: args }), args);
    await page.evaluate((result) => window.bridge.sendToolResult(result), result);

    /** SCREENSHOTS names a folder to keep each state in. */
    async function shows(text) {
      await app.getByText(text).first().waitFor();
      await until(() => page.frames()[1].evaluate('document.documentElement.scrollHeight <= innerHeight'));
      expectQuiet();
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `app ${text}.png`) });
    }
    const app = page.frameLocator('iframe');
    return { app, shows, fields: result.structuredContent, heard: () => until(() => page.evaluate('heard.at(-1)')) };
  }

  it('shows a job’s progress and then plays it, in a host that takes the files itself', async () => {
    const held = Promise.withResolvers();
    const { app, shows, heard, fields } = await show(
      'render',
      {
        label: MARKUP,
        timeline: CARD,
        outputs: [{ name: 'card.mp4' }, { name: 'poster.jpg', format: 'jpg' }, { name: 'master.mov', format: 'mov' }],
        waitSeconds: 0,
      },
      { extensions: { [FILES]: { download: {} } }, theme: 'dark', relay: (call) => held.promise.then(call) },
    );
    await shows('0%');
    expect(await app.getByRole('heading').textContent()).toBe(MARKUP);
    expect(await app.getByRole('heading').evaluate((heading) => getComputedStyle(heading).color)).toBe(
      'rgb(233, 236, 242)',
    );
    held.resolve();
    expect(await play(app.locator('video'))).toEqual({ width: 160, height: 90, seconds: 1 });
    await shows('Succeeded');

    await app.getByText('poster.jpg').click();
    expect(await until(() => app.getByAltText('poster.jpg').evaluate((image) => image.naturalWidth))).toBe(160);
    await app.getByText('master.mov').click();
    await shows('This browser cannot play master.mov');
    await app.getByLabel('Download card.mp4').click();
    const { outputs } = await account.tool('get_job', { jobId: fields.jobId });
    expect(sha256(await bytesAt((await heard()).url))).toBe(outputs[0].sha256);
  });

  it('says why a job failed', async () => {
    const { app, shows } = await show('transcode', {
      source: 'broken.mp4',
      files: [inline('broken.mp4', Buffer.alloc(500, 1))],
      waitSeconds: 0,
    });
    await shows('Failed');
    expect(await app.getByRole('alert').textContent()).toContain('broken.mp4');
  });

  it('takes a dropped file for create_upload, and tells the model', async () => {
    const { app, shows, heard, fields } = await show('create_upload', {});
    const { bytes } = clip();
    await shows('Choose a file');
    await app.getByRole('heading').evaluate((heading, base64) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.fromBase64(base64)], 'take.mp4'));
      heading.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
    }, bytes.toString('base64'));
    await shows('File received');
    expect(await account.tool('get_media', { assetId: fields.assetId })).toMatchObject({
      name: 'take.mp4',
      state: 'ready',
      sha256: sha256(bytes),
    });
    expect((await heard()).content[0].text).toContain(fields.assetId);
  });
});
