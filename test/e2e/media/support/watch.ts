import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { it } from '@jest/globals';
import { itInChromium, launchChromium } from '../../../support/browser.js';
import { tempFolder } from '../../../support/folders.js';

const firefox = spawnSync('which', ['firefox-esr', 'firefox'], { encoding: 'utf8' }).stdout.split('\n')[0];

/** The `it` for each browser, which skips if that one is not installed. */
export const IN_BROWSERS = { Chromium: itInChromium, Firefox: firefox || process.env.CI ? it : it.skip };

/** Runs in the browser: plays the video to its end, then seeks to each frame and reads the number that it shows. */
async function playAndSeek(frames) {
  const src = URL.createObjectURL(await (await fetch('video')).blob());
  const video = Object.assign(document.createElement('video'), { muted: true, src, playbackRate: 4 });
  const until = (event) =>
    new Promise((resolve, reject) =>
      Object.assign(video, { [`on${event}`]: resolve, onerror: () => reject(video.error.message) }),
    );
  await Promise.all([video.play(), until('ended')]);
  const numbers = [];
  for (const frame of frames) {
    video.currentTime = (frame + 0.5) / 25;
    await until('seeked');
    const canvas = new OffscreenCanvas(192, 1).getContext('2d');
    canvas.drawImage(video, 0, 0, 192, 108);
    const { data } = canvas.getImageData(0, 0, 192, 1);
    numbers.push([...Array(12).keys()].reduce((sum, bit) => sum + (data[(bit * 16 + 8) * 4] > 128 ? 2 ** bit : 0), 0));
  }
  return numbers;
}

const OPEN = {
  async Chromium(url) {
    const browser = await launchChromium();
    await (await browser.newPage()).goto(url);
    return browser;
  },
  // Playwright drives only its own build of Firefox, so the page reports by itself.
  async Firefox(url) {
    const profile = tempFolder('firefox');
    // It would otherwise call home.
    writeFileSync(join(profile, 'user.js'), 'user_pref("network.dns.disabled", true);');
    const env = { PATH: process.env.PATH, HOME: profile };
    const child = spawn(firefox, ['--headless', '--no-remote', '--profile', profile, url], { env, stdio: 'ignore' });
    await once(child, 'spawn');
    return { [Symbol.asyncDispose]: () => child.kill() && once(child, 'exit') };
  },
};

/** The numbers that a browser shows at these frames of a `counter` video, or its error. */
export async function watch(browser: keyof typeof OPEN, path: string, frames: number[]) {
  const script = `(${playAndSeek.toString()})(${JSON.stringify(frames)}).catch(String)
    .then((seen) => fetch('seen', { method: 'POST', body: JSON.stringify(seen) }))`;
  const seen = Promise.withResolvers();
  await using server = createServer((request, response) => {
    if (request.url === '/seen') seen.resolve(json(request));
    response.writeHead(200, { 'content-type': request.url === '/video' ? 'video/mp4' : 'text/html' });
    response.end(request.url === '/video' ? readFileSync(path) : `<script>${script}</script>`);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  await using _ = await OPEN[browser](`http://127.0.0.1:${server.address().port}/`);
  return await seen.promise;
}
