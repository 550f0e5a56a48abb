import { execFileSync } from 'node:child_process';
import { expect, it } from '@jest/globals';
import { BT709, counter, H264, lavfi, make, STILL } from './support/make.js';
import { count, digestsOf, numbersOf, parameterSetCountsOf } from './support/measure.js';
import { render } from './support/studio.js';
import { IN_BROWSERS, watch } from './support/watch.js';

const footage = () => make('counted.mp4', lavfi(counter(2), BT709), H264, '-g 25');
const numberedStill = (n) => make(`${n}.png`, lavfi(counter(8), `trim=start_frame=${n}`), STILL);

function frameTimesOf(path) {
  const args = '-v error -select_streams v -of csv=p=0 -show_entries frame=pts_time'.split(' ');
  return String(execFileSync('ffprobe', [...args, path]))
    .match(/[\d.]+/g)
    .map(Number);
}

it.each(['draft', 'standard', 'high', 'master'])(
  'keeps noise the same in every frame, at %s quality',
  async (quality) => {
    const noise = make('noise.png', lavfi('color=gray:s=320x240,format=rgb24,noise=alls=100,eq=contrast=3'), STILL);
    const scenes = [
      { source: noise, duration: 6 },
      { source: footage(), duration: 0.4, fit: 'cover' },
    ];
    const { path } = await render({ width: 320, height: 240, fps: 25, scenes }, [{ quality }]);
    const digests = digestsOf(path);
    expect([digests.length, new Set(digests.slice(0, 150)).size]).toEqual([160, 1]);
    expect(parameterSetCountsOf(path)).toEqual([1, 1]);
  },
);

it('gives holds of any length their own frames, on time, at a broadcast rate', async () => {
  const lengths = [1, 2, 3, 16, 17, 33, 600];
  const scenes = lengths.map((frames, n) => ({ source: numberedStill(n), duration: (frames * 1001) / 30_000 }));
  const { path } = await render({ width: 192, height: 108, fps: 29.97, scenes });
  expect(numbersOf(path)).toEqual(lengths.flatMap((frames, n) => count(n, frames, 0)));
  expect(frameTimesOf(path).map((time) => Math.round((time * 30_000) / 1.001))).toEqual(count(0, 672, 1000));
});

it('holds flat colours of one block, at one frame a second', async () => {
  const scenes = ['black', '#828282', 'white'].map((background) => ({ background, duration: 20 }));
  const outputs = ['standard', 'high'].map((quality) => ({ quality }));
  const { paths } = await render({ width: 16, height: 16, fps: 1, scenes }, outputs);
  expect(paths.map(digestsOf).map((digests) => [digests.length, new Set(digests).size])).toEqual([
    [60, 3],
    [60, 3],
  ]);
});

for (const [browser, test] of Object.entries(IN_BROWSERS)) {
  test(`plays and seeks in holds beside copied frames, in ${browser}`, async () => {
    const scenes = [{ source: footage() }, ...[77, 99].map((n) => ({ source: numberedStill(n), duration: 2 }))];
    const { path, job } = await render({ scenes });
    expect(job.stats.framesCopied).toBe(50);
    expect(await watch(browser, path, [149, 49, 50, 67, 99, 100, 133])).toEqual([99, 49, 77, 77, 77, 99, 99]);
  });
}
