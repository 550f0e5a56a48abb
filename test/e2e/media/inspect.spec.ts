import { expect, it } from '@jest/globals';
import { BT709, clock, H264, lavfi, make, photo, plain, sine, write } from './support/make.js';
import { expectNear, is, watch } from './support/measure.js';
import { render, run } from './support/studio.js';

let images = 0;

async function inspect(source, rest = {}) {
  const { result, job, paths } = await run('inspect_media', { source, ...rest });
  expect(paths).toEqual([]);
  const pictures = result.content
    .filter(({ type }) => type === 'image')
    .map(({ data }) => watch(write(`${(images += 1)}.jpg`, Buffer.from(data, 'base64'))));
  return { job, pictures };
}

it('reports cuts, silences and loudness, with a time-stamped contact sheet', async () => {
  const sound = lavfi("aevalsrc='0.1*sin(2*PI*1000*t)*(1-between(t,1,2.5))':d=4:s=48000");
  const { job, pictures } = await inspect(make('gap.mp4', lavfi(clock(4), BT709), sound, H264));
  expect(job).toMatchObject({
    kind: 'video',
    duration: 4,
    width: 320,
    height: 240,
    fps: 25,
    cuts: [1, 2, 3],
    silenceCount: 1,
  });
  expectNear([job.silences[0].from, job.silences[0].to], [1, 2.5], 0.03);
  expectNear(job.loudness, -23.4, 0.6);

  const [sheet] = pictures[0].frames;
  const colors = Array.from({ length: 12 }, (_, n) => sheet.color(((n % 4) + 0.5) / 4, (Math.floor(n / 4) + 0.5) / 3));
  expect(colors).toEqual(['red', 'green', 'blue', 'yellow'].flatMap((color) => [color, color, color]));
  expect([pictures.length, job.shown.length, sheet.find(is('white')).count > 300]).toEqual([1, 12, true]);
});

it('keeps to a part, in the source’s own times', async () => {
  const { job } = await inspect(plain(), { from: 1.5, to: 3.5 });
  expect([job.cuts, Math.min(...job.shown) > 1.5, Math.max(...job.shown) < 3.5]).toEqual([[2, 3], true, true]);
});

it('shows the frames at given times of what a render made, the last one included', async () => {
  const made = await render({ scenes: [{ source: plain(), from: 1 }] });
  const { pictures } = await inspect(made.job.outputs[0].assetId, { at: [0, '0:01.5', 3] });
  expect(pictures.map(({ frames }) => frames[0].color())).toEqual(['green', 'blue', 'yellow']);
});

it('shows a still, and measures sound that has no picture', async () => {
  expect((await inspect(photo())).pictures[0].frames[0].color(0.2)).toBe('red');
  const { job, pictures } = await inspect(sine(1000, 3, 0.1));
  expect([pictures, job.loudness, job.truePeak, job.silences]).toEqual([[], -23, -20, []]);
});
