import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { flat, folder, H264, lavfi, make, tone, write } from './support/make.js';
import { is, watch } from './support/measure.js';
import { render, run, transcode } from './support/studio.js';

const SMALL = { width: 160, height: 120, fps: 5 };

describe('a file that refers to another opens nothing else', () => {
  // The other is a named pipe, which shows when it is opened, or an address on this spec's own server.
  const pipe = join(folder, 'pipe.mp4');
  const opened = [];
  const server = createServer((request, response) => response.end(void opened.push(request.url)));
  let address, watching;

  beforeAll(async () => {
    execFileSync('mkfifo', [pipe]);
    watching = open(pipe, 'w').then((handle) => (opened.push(pipe), handle.close()));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    address = `http://127.0.0.1:${server.address().port}/other.mp4`;
  });
  afterAll(async () => {
    server.close();
    await using _ = await open(pipe, 'r+');
    await watching;
  });

  const hls = (other) => `#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n${other}\n#EXT-X-ENDLIST\n`;
  const concat = (other) => `ffconcat version 1.0\nfile '${other}'\n`;
  const dash = (other) =>
    `<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static" mediaPresentationDuration="PT1S"><Period><AdaptationSet mimeType="video/mp4"><Representation id="1"><BaseURL>${other}</BaseURL></Representation></AdaptationSet></Period></MPD>\n`;

  /** A QuickTime reference movie: its track's data is in the file that an alias record names. */
  function referenceMovie() {
    const movie = readFileSync(make('whole.mov', lavfi(flat('red', 0.2)), H264));
    const path = Buffer.from('pipe.mp4');
    const alias = Buffer.concat([
      Buffer.alloc(162),
      Buffer.from([0, 2, 0, path.length]),
      path,
      Buffer.from([255, 255, 0, 0]),
    ]);
    alias.writeUInt32BE(alias.length);
    alias.write('alis', 4);
    alias.writeUInt32BE(0x1_0001, 142);
    const entry = movie.lastIndexOf('dref') + 12;
    for (const type of ['moov', 'trak', 'mdia', 'minf', 'dinf', 'dref']) {
      const at = movie.lastIndexOf(type, entry) - 4;
      movie.writeUInt32BE(movie.readUInt32BE(at) + alias.length - 12, at);
    }
    return write('reference.mov', Buffer.concat([movie.subarray(0, entry), alias, movie.subarray(entry + 12)]));
  }

  it('as a playlist or a concat list, under any name', async () => {
    // A control character gets a list past the test for text, as far as ffprobe.
    const lists = [
      ['hls.mp4', hls(address), 'it holds text'],
      ['concat.mp4', concat(pipe), 'it holds text'],
      ['dash.png', dash(address), 'it holds text'],
      ['hls.ts', `${hls(address)}#\x01\n`, 'not a video, sound or image format'],
      ['local.mp3', `${hls(pipe)}#\x01\n`, 'not a video, sound or image format'],
      ['concat.mov', `${concat(pipe)}#\x01\n`, 'not a video, sound or image format'],
      ['dash', `${dash(address)}\x01\n`, 'not a video, sound or image format'],
      ['plain.txt', hls(address), 'must be video or a still or sound'],
    ];
    const refusals = lists.map(([name, content]) => transcode(write(name, content)).catch((error) => error.message));
    expect(await Promise.all(refusals)).toEqual(lists.map(([, , cause]) => expect.stringMatching(cause)));
    expect(opened).toEqual([]);
  });

  it('as an SVG, which is drawn without it', async () => {
    const red = make('red.png', lavfi(flat('red', 1)), '-frames:v 1 -update 1');
    const references = [`file://${red}`, red, `file://${pipe}`, address].map(
      (other) =>
        `<style>@import url("${other}");</style><image href="${other}" width="4" height="3"/><use href="${other}#a"/>` +
        `<text><xi:include href="${other}" parse="text"><xi:fallback/></xi:include></text>`,
    );
    const spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xi="http://www.w3.org/2001/XInclude"';
    const doctype = `<!DOCTYPE svg SYSTEM "file://${pipe}">`;
    const source = write('linked.svg', `${doctype}<svg ${spaces} viewBox="0 0 40 3">${references.join('')}</svg>`);
    const { path } = await render({ ...SMALL, background: 'blue', scenes: [{ source, duration: 0.2 }] });
    expect([watch(path).frames[0].find(is('blue')).count, opened]).toEqual([160 * 120, []]);
  });

  it('as a reference movie, which ffprobe follows when it is allowed to', async () => {
    const movie = referenceMovie();
    await expect(transcode(movie)).rejects.toThrow(
      'reference.mov cannot be read: it only refers to media in other files',
    );
    expect(opened).toEqual([]);
    await once(spawn('ffprobe', ['-enable_drefs', '1', movie], { stdio: 'ignore' }), 'close');
    expect(opened).toEqual([pipe]);
  });
});

it('refuses a video that grows past the limit midway', async () => {
  const part = (name, size, start) =>
    readFileSync(
      make(name, lavfi(`color=d=0.4:r=5:s=${size}`), `-c:v libx264 -preset ultrafast -output_ts_offset ${start}`),
    );
  const grown = Buffer.concat([part('small.ts', '64x64', 0), part('vast.ts', '8704x8704', 0.4)]);
  await expect(transcode(write('grown.ts', grown))).rejects.toThrow(/LIMIT_EXCEEDED.*grown.ts (grows to|is) 8704x8704/);
});

it('refuses a font that is not one', async () => {
  const lettered = (fontFamily) =>
    render({ ...SMALL, scenes: [{ layers: [{ text: 'Hi', fontFamily }] }] }).catch((error) => error.message);
  const fonts = [write('torn.ttf', Buffer.from(`\0\x01\0\0\0${'\x07'.repeat(999)}`)), write('note.ttf', 'Hello')];
  expect(await Promise.all(fonts.map(lettered))).toEqual([
    expect.stringContaining('torn.ttf cannot be read: it looks like a font, but is damaged.'),
    expect.stringContaining('fontFamily must be a font, but note.ttf is plain text.'),
  ]);
});

it('shrinks the longest text from the largest size, and shows a picture of one pixel', async () => {
  const dot = make('dot.jpg', lavfi(flat('blue', 1), 'scale=1:1'), '-frames:v 1 -update 1 -pix_fmt yuvj420p');
  const layers = [{ text: 'word '.repeat(1000), fontSize: 2000 }];
  const { path, job } = await render({
    width: 640,
    height: 480,
    scenes: [{ source: dot, fit: 'cover', duration: 0.1, layers }],
  });
  const [frame] = watch(path).frames;
  const { left, right } = frame.find(([red]) => red > 60);
  expect([frame.color(0.01, 0.01), left > 20, right < 620, right - left > 300]).toEqual(['blue', true, true, true]);
  expect(job.warnings.map(({ code }) => code)).toContain('TEXT_DOES_NOT_FIT');
});

it('warns of sound that does not decode cleanly', async () => {
  const bytes = readFileSync(make('sound.m4a', lavfi(tone(400, 2))));
  const { job } = await transcode(write('scratched.m4a', bytes.fill(0x55, 3000, 4000)), {
    outputs: [{ format: 'wav' }],
  });
  expect(job.warnings).toEqual([
    { code: 'SOURCE_DAMAGED', message: expect.stringContaining('sound of scratched.m4a') },
  ]);
});

it('names the cause and the fix for a CSV that Excel saved in a Windows encoding', async () => {
  const variants = write('excel.csv', Buffer.from('name\r\nZoë\r\n', 'latin1'));
  await expect(run('render', { timeline: { scenes: [{ layers: [{ text: '{{name}}' }] }] }, variants })).rejects.toThrow(
    /excel.csv.*not UTF-8.*Zo\ufffd.*Windows encoding.*CSV UTF-8/,
  );
});
