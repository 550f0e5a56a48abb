import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { mapSources } from '@renderhall/timeline';
import { itInChromium, launchChromium } from '../../support/browser.js';
import { folder } from './support/make.js';
import { expectNear, hear, is, loudnessOf, probe, watch } from './support/measure.js';
import { render, run } from './support/studio.js';

const SCALE = 0.2;

beforeAll(
  () =>
    execFileSync(process.execPath, [
      'examples/generate/media.ts',
      '--into',
      join(folder, 'media'),
      '--scale',
      String(SCALE),
    ]) && undefined,
);

function example(name, scale = SCALE) {
  const { timeline, outputs, variants } = mapSources(
    JSON.parse(readFileSync(`examples/${name}.json`, 'utf8')),
    (source) => join(folder, source),
  );
  const small = (output) =>
    timeline.width
      ? { ...output, width: (output.width ?? timeline.width) * scale, height: output.height && output.height * scale }
      : output;
  return run('render', { timeline, outputs: outputs.map(small), variants });
}

function expectMastered(path) {
  const { lufs, truePeak } = loudnessOf(path);
  expectNear(lufs, -16, 0.5);
  expect(truePeak).toBeLessThanOrEqual(-1);
}

const isGold = ([red, green, blue]) => red > 200 && green > 150 && green < 220 && blue < 130;

it('has a test for every example', () => {
  const names = [
    'audiogram',
    'first',
    'greetings',
    'highlights',
    'interview',
    'ladder',
    'narrated',
    'podcast',
    'promo',
    'screen-recording',
  ];
  expect(readdirSync('examples').filter((name) => name.endsWith('.json'))).toEqual(names.map((name) => `${name}.json`));
});

it('first: a title, footage and a still, with no warning', async () => {
  const { path, job } = await example('first');
  expect([probe(path).duration, job.warnings, watch(path).at(1.5).find(is('white')).count > 100]).toEqual([
    10,
    [],
    true,
  ]);
});

it('promo: 30 s in two shapes, with the logo in the corner of each', async () => {
  const { paths } = await example('promo');
  const videos = paths.map(watch);
  expect(videos.map(({ width, height, frames }) => [width, height, frames.length])).toEqual([
    [384, 216, 900],
    [216, 384, 900],
  ]);
  for (const { width, at } of videos) expectNear([at(2).find(isGold).left, at(2).find(isGold).top], [width - 59, 9], 3);
  expectMastered(paths[0]);
});

it('highlights: six sentences with no pause left, each under its own words', async () => {
  const { paths, texts } = await example('highlights');
  const [sound, cues] = [
    hear(paths[0]),
    texts[1]
      .trim()
      .split('\n\n')
      .map((cue) => cue.split('\n')),
  ];
  expect(
    cues
      .map((cue) => cue[2])
      .join(' ')
      .match(/\./g),
  ).toHaveLength(6);
  const seconds = (time) => Number(time.slice(6).replace(',', '.'));
  expect(cues.every((cue) => sound.peak(...cue[1].split(' --> ').map(seconds)) > -15)).toBe(true);
  for (let time = 0; time < sound.duration - 0.6; time += 0.1)
    expect(sound.peak(time, time + 0.6)).toBeGreaterThan(-40);
  expectMastered(paths[0]);
});

it('podcast: both speakers, with chapters, tags and a cover', async () => {
  const { path } = await example('podcast');
  const { chapters, format, streams } = probe(path);
  expect(chapters.map(({ start_time, tags }) => `${Number(start_time)} ${tags.title}`)).toEqual([
    '0 Intro',
    '5.5 Why the sea moves',
    '64.5 Outro',
  ]);
  expect([format.tags.title, streams[1].disposition.attached_pic]).toEqual(['Tides', 1]);
  expect([hear(path).peak(6.5, 8) > -12, hear(path).peak(14.5, 16) > -12]).toEqual([true, true]);
  expectMastered(path);
});

it('audiogram: a minute, with a waveform that moves', async () => {
  const { frames } = watch((await example('audiogram')).path);
  const areas = frames.slice(0, 90).map((frame) => frame.find(isGold).count);
  expect([frames.length, Math.max(...areas) - Math.min(...areas) > 500]).toEqual([1800, true]);
});

it('screen-recording: the key stays hidden through the zoom, under the webcam’s sound', async () => {
  const { path } = await example('screen-recording');
  const video = watch(path);
  expect(
    video.frames.filter((frame) => frame.color(0.5, 0.46) !== 'black' && frame.color(0.5, 0.53) !== 'black'),
  ).toEqual([]);
  expect([video.at(1).color(0.1, 0.53) === 'black', video.at(5).color(0.1, 0.53)]).toEqual([false, 'black']);
  expectMastered(path);
});

it('interview: the picture cuts away while the answer goes on', async () => {
  const { path } = await example('interview');
  const [video, sound] = [watch(path), hear(path)];
  expect([3.9, 4, 7.4, 7.5, 10, 12].map((time) => video.at(time).rgb(0.5, 0.9)[0] > 150)).toEqual([
    true,
    false,
    false,
    true,
    false,
    true,
  ]);
  expect([sound.peak(4.5, 6) > -12, sound.peak(9, 10) > -12]).toEqual([true, true]);
});

itInChromium('ladder: every rung plays and seeks in Chromium, from a page on another origin', async () => {
  const { timeline, outputs } = mapSources(JSON.parse(readFileSync('examples/ladder.json', 'utf8')), (source) =>
    join(folder, source),
  );
  const made = await render(timeline, [{ ...outputs[0], height: 480, quality: 'draft' }]);
  const { job: asset } = await run('get_media', { assetId: made.job.outputs[0].assetId });

  const site = createServer((_, response) =>
    response.setHeader('content-type', 'text/html').end('<video muted></video>'),
  );
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const browser = await launchChromium();
  try {
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${site.address().port}`);
    await page.addScriptTag({ path: 'node_modules/hls.js/dist/hls.min.js' });
    const seen = await page.evaluate(playLadder, asset.url);
    expect(seen.map(({ height, shows, heard }) => [height, shows, heard])).toEqual([
      [360, 'hills', true],
      [360, 'sea', true],
      [480, 'hills', true],
      [480, 'sea', true],
    ]);
  } finally {
    await browser.close();
    site.close();
  }
});

/** Runs in the page. */
async function playLadder(url) {
  const video = document.querySelector('video');
  const until = (event) => new Promise((resolve) => video.addEventListener(event, resolve, { once: true }));
  const seen = [];
  for (const startLevel of [0, 1]) {
    const hls = new Hls({ startLevel, autoStartLoad: false });
    hls.on(Hls.Events.MANIFEST_PARSED, () => ((hls.loadLevel = startLevel), hls.startLoad()));
    hls.loadSource(url);
    hls.attachMedia(video);
    await until('loadeddata');
    for (const time of [12, 2]) {
      video.currentTime = time;
      await video.play();
      while (video.currentTime < time + 0.3) await until('timeupdate');
      const canvas = new OffscreenCanvas(10, 10).getContext('2d');
      canvas.drawImage(video, 0, 0, 10, 10);
      const [, green, blue] = canvas.getImageData(5, 9, 1, 1).data;
      seen.push({
        height: video.videoHeight,
        shows: green > blue ? 'hills' : 'sea',
        heard: video.webkitAudioDecodedByteCount > 0,
      });
    }
    hls.destroy();
  }
  return seen;
}

it('narrated: a script, spoken and captioned word by word', async () => {
  const { path, job } = await example('narrated');
  expect(job.warnings.map(({ code }) => code)).toEqual(['DRAFT_VOICE']);
  expectMastered(path);
  const video = watch(path);
  const [early, late] = [0.2, 1].map((time) => video.at(time).find(isGold));
  expect([early.count > 10, late.count > 10, early.right < late.left]).toEqual([true, true, true]);
});

it('greetings: a video for each name, with the footage encoded once', async () => {
  const { job } = await example('greetings');
  const names = ['hello-Ada.mp4', 'hello-Zoë.mp4', 'hello-太郎.mp4', 'manifest.csv'];
  expect([job.outputs.map(({ name }) => name), job.stats.framesEncoded <= (3 * 2 + 4) * 30]).toEqual([names, true]);
});

it('book: an M4B with a chapter for each heading', async () => {
  const { path } = await run('speak', { source: resolve('examples/book.md'), outputs: [{ format: 'm4b' }] });
  expect(probe(path).chapters.map(({ tags }) => tags.title)).toEqual(['The Lamp', 'The Storm', 'The Morning']);
});
