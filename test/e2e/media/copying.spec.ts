import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { BT709, counter, from, H264, lavfi, make, photo, write } from './support/make.js';
import { count, digestsOf, numbersOf, parameterSetCountsOf, probe } from './support/measure.js';
import { render, transcode } from './support/studio.js';
import { IN_BROWSERS, watch } from './support/watch.js';

/** One-second GOPs. */
const source = (name, parameters = '', ...args) =>
  make(name, lavfi(counter(8), BT709), H264, `-x264-params keyint=25:scenecut=0${parameters}`, ...args);
/** Main profile with CAVLC, so that nothing decodes with the other's parameter sets. */
const camera = () => source('camera.mp4', ':cabac=0', '-profile:v main');

const CUTS = () => ({
  scenes: [
    { source: camera(), from: 0.6, to: 3.2 },
    { source: camera(), from: 5, to: 7.6 },
  ],
});
const CUT_FRAMES = [...count(15, 65), ...count(125, 65)];

it('copies whole GOPs bit for bit, and encodes only the edges', async () => {
  const { path, job } = await render(CUTS());
  expect([job.stats, numbersOf(path)]).toEqual([{ framesCopied: 100, framesEncoded: 30, framesCached: 0 }, CUT_FRAMES]);
  expect(digestsOf(path).slice(10, 60)).toEqual(digestsOf(camera()).slice(25, 75));
});

it('gives a conformant avc1 track, with every parameter set in its header and none needed in band', async () => {
  for (const scenes of [CUTS().scenes, CUTS().scenes.toReversed()]) {
    const { path } = await render({ scenes });
    const bytes = readFileSync(path);
    const record = bytes.subarray(bytes.indexOf('avcC') + 4);
    expect([probe(path).video.codec_tag_string, record[1], record[5] & 31]).toEqual(['avc1', 100, 2]);
    const inBand = execFileSync('ffmpeg', [
      '-v',
      'fatal',
      '-i',
      path,
      '-map',
      '0:v',
      '-c',
      'copy',
      '-bsf:v',
      'filter_units=pass_types=7|8',
      '-f',
      'data',
      '-',
    ]);
    expect([inBand.length, numbersOf(path).length]).toEqual([0, 130]);
  }
});

for (const [browser, test] of Object.entries(IN_BROWSERS)) {
  test(`plays and seeks across its seams in ${browser}`, async () => {
    const frames = [129, 3, 10, 59, 60, 64, 65, 114, 115, 9];
    expect(await watch(browser, (await render(CUTS())).path, frames)).toEqual(frames.map((frame) => CUT_FRAMES[frame]));
  });
}

it('gives footage, moving stills, fades and holds one set of parameters, so that no player has to switch', async () => {
  const transition = { duration: 0.2 };
  const scenes = [
    { source: camera(), to: 1, speed: 2 },
    { source: photo(), duration: 1, motion: 'pan-left', transition },
    { source: photo(), duration: 1, transition },
  ];
  expect(parameterSetCountsOf((await render({ scenes })).path)).toEqual([1, 1]);
});

it('shows the same frames on each side of a transition that shares their decoder', async () => {
  const scenes = [
    { source: camera(), from: 0.6, to: 3.8 },
    { source: camera(), from: 4.2, to: 7.6, transition: { duration: 0.4 } },
  ];
  const numbers = numbersOf((await render({ scenes })).path);
  expect([numbers.slice(0, 70), numbers.slice(80)]).toEqual([count(15, 70), count(115, 75)]);
});

it('copies no GOP that a layer, a redaction or a transition touches', async () => {
  const layers = [{ source: photo(), width: 2, start: 1.96, duration: 0.04 }];
  const redact = [{ x: 0, y: 0, width: 2, height: 2, start: 3.5, duration: 0.1 }];
  const { job } = await render({
    scenes: [
      { source: camera(), redact },
      { duration: 1, transition: { duration: 0.04 } },
    ],
    layers,
  });
  expect(job.stats.framesCopied).toBe(5 * 25);
});

it('copies a source that repeats its parameter sets at each keyframe, as cameras and streams do', async () => {
  const { path, job } = await transcode(source('repeating.ts'), { from: 0.6, to: 3.2 });
  expect([job.stats.framesCopied, numbersOf(path)]).toEqual([50, count(15, 65)]);
});

it('copies from the more used of two encoders', async () => {
  const { path, job } = await render({
    scenes: [
      { source: camera(), to: 2 },
      { source: source('other.mp4'), to: 3 },
    ],
  });
  expect([job.stats.framesCopied, numbersOf(path)]).toEqual([75, [...count(0, 50), ...count(0, 75)]]);
});

it.each([
  ['open GOPs', () => source('open.mp4', ':open-gop=1:b-adapt=0')],
  ['keyframes that are not IDRs', () => source('refresh.mp4', ':intra-refresh=1:bframes=0')],
  ['the id that encoded segments use', () => source('clash.mp4', ':sps-id=7:cabac=0')],
  [
    'a rotation',
    () =>
      make('turned.mp4', '-display_rotation:v 180', from(source('upside-down.mp4', '', '-vf hflip,vflip')), '-c copy'),
  ],
  ['too high a bit rate', () => source('heavy.mp4', ':nal-hrd=cbr:bitrate=400:vbv-maxrate=400:vbv-bufsize=400')],
  [
    'parameter sets that change',
    () => {
      const parts = [
        ['', 0, 4],
        [':cabac=0', 4, 8],
      ].map(([parameters, start, end]) =>
        readFileSync(source(`part-${start}.ts`, parameters, `-bf 0 -vf trim=${start}:${end} -fps_mode passthrough`)),
      );
      return write('changing.ts', Buffer.concat(parts));
    },
  ],
])('encodes a source with %s', async (_, file) => {
  const { path, job } = await transcode(file(), { from: 2.6, to: 7.2 });
  expect([job.stats.framesCopied, numbersOf(path)]).toEqual([0, count(65, 115)]);
});

it('carries over none of the messages that cameras put beside their frames', async () => {
  const tagged = make(
    'tagged.mp4',
    from(camera()),
    '-c copy -bsf:v h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+GPS-48.85',
  );
  const { path, job } = await transcode(tagged);
  expect([job.stats.framesCopied, ...[tagged, path].map((each) => readFileSync(each).includes('GPS-48.85'))]).toEqual([
    200,
    true,
    false,
  ]);
});
