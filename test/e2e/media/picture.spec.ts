import { describe, expect, it } from '@jest/globals';
import { box, BT709, flat, H264, lavfi, make, numbered, photo, plain, sine, solid, STILL } from './support/make.js';
import { count, expectNear, is, numbersOf, watch } from './support/measure.js';
import { render } from './support/studio.js';

const SMALL = { width: 320, height: 240, fps: 25 };
const show = async (timeline, outputs?) => watch((await render({ ...SMALL, ...timeline }, outputs)).path);
const edges = ({ left, top, right, bottom }) => [left, top, right, bottom];

describe('scenes', () => {
  it('speed up, slow down, and hold the last frame under longer narration', async () => {
    const source = numbered(4);
    const scenes = [
      { source, to: 2, speed: 2 },
      { source, from: 1, duration: 0.4, speed: 0.5 },
      { source, from: 3.8, narration: { source: sine(400, 20) } },
    ];
    const { path, job } = await render({ scenes });
    expect(numbersOf(path)).toEqual([
      ...count(0, 25, 2),
      25,
      25,
      26,
      26,
      27,
      27,
      28,
      28,
      29,
      29,
      ...count(95, 5),
      ...count(99, 495, 0),
    ]);
    expect(job.warnings.map(({ code }) => code)).toEqual(['LAST_FRAME_HELD']);
  });

  it('fit by bars, by cropping where aimed, or over a blur', async () => {
    const scene = { source: photo(), duration: 1 };
    const scenes = [
      { ...scene, background: 'yellow' },
      { ...scene, fit: 'cover', position: 'right' },
      { ...scene, fit: 'blur' },
    ];
    const video = await show({ width: 120, height: 320, scenes });
    expectNear(edges(video.at(0).find((rgb) => !is('yellow')(rgb))), [0, 116, 120, 206], 1);
    expect([video.at(1).color(0.05, 0.05), video.at(2).color(0.25, 0.5)]).toEqual(['blue', 'red']);
    const [red, , blue] = video.at(2).rgb(0.5, 0.1);
    expect([red > 40, blue > 40]).toEqual([true, true]);
  });

  it('redact for every frame that the time touches, before the crop', async () => {
    const redact = [{ x: 161, y: '25%', width: 39, height: '25%', start: 0.43, duration: 0.38 }];
    const video = await show({
      scenes: [
        { source: solid('white'), duration: 1.2, redact, crop: { x: '50%', y: 0, width: '50%', height: '50%' } },
      ],
    });
    expect(video.frames.flatMap((frame, n) => (frame.find(is('black')).count > 0 ? [n] : []))).toEqual(count(10, 11));
    expectNear(edges(video.frames[15].find(is('black'))), [0, 120, 80, 240], 1);
  });
});

describe('the camera', () => {
  // The edge between black and white, to a fraction of a pixel.
  const edgeIn = (frame) => count(0, 320).reduce((sum, x) => sum + frame.rgb((x + 0.5) / 320)[1] / 255, 0);
  const source = () => make('edge.png', lavfi(flat('black', 1, 25, '1280x960'), box(0, 0, 320, 'ih', 'white')), STILL);

  it.each([
    ['zoom-in', (share) => (0.25 - share / 12) / (1 - share / 6)],
    ['zoom-out', (share) => (0.25 - (1 - share) / 12) / (1 - (1 - share) / 6)],
    ['pan-right', (share) => (0.25 - share / 6) * 1.2],
    ['pan-left', (share) => (0.25 - (1 - share) / 6) * 1.2],
  ])('moves smoothly in a %s, across segments', async (motion, edgeAt) => {
    const { frames } = await show({ scenes: [{ source: source(), motion, duration: 20 }] }, [{ quality: 'master' }]);
    const errors = frames.map((frame, n) => edgeIn(frame) - 320 * edgeAt(n / 499));
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(0.7);
    expect(Math.max(...errors.slice(1).map((error, n) => Math.abs(error - errors[n])))).toBeLessThan(0.5);
  });

  it('glides into a region of footage, holds it, and leaves', async () => {
    const footage = make('marked.mp4', lavfi(flat('blue', 4), box(200, 40, 40, 30, 'red'), BT709), H264);
    const video = await show({
      scenes: [{ source: footage, zoom: [{ x: 180, y: 25, width: 80, height: 60, start: 0.4, duration: 3 }] }],
    });
    const widths = video.frames.map((frame) => frame.find(is('red'))).map(({ left, right }) => right - left);
    expectNear([widths[9], widths[31], widths[60], widths[90]], [40, 160, 160, 40], 5);
    expect(widths.slice(12, 29).every((width, n, all) => n === 0 || width >= all[n - 1])).toBe(true);
    expectNear(widths[20], 64, 5);
    expectNear(edges(video.at(2).find(is('red'))), [80, 60, 240, 180], 8);
  });
});

describe('transitions', () => {
  const cross = (type) =>
    show({
      scenes: [
        { source: solid('red'), duration: 1 },
        { background: 'blue', duration: 1, transition: { type, duration: 0.4 } },
      ],
    });

  it('overlap the two scenes and fade evenly', async () => {
    const { frames } = await cross('fade');
    expectNear(
      frames.map((frame) => frame.rgb()[2]),
      [...count(0, 15, 0), ...count(0, 10, 25.5), ...count(255, 15, 0)],
      7,
    );
  });

  it('play both scenes on through the overlap', async () => {
    const scenes = [
      { source: numbered(), duration: 1 },
      { source: numbered(), from: 10, duration: 1, transition: { duration: 0.36 } },
    ];
    expect(numbersOf((await render({ scenes })).path)).toEqual([...count(0, 21), ...count(255, 20)]);
  });

  it('pass through black', async () => {
    expect(Math.min(...(await cross('fade-black')).frames.map((frame) => Math.max(...frame.rgb())))).toBeLessThan(20);
  });

  it.each(
    ['wipe', 'slide'].flatMap((kind) => [
      [`${kind}-left`, 0.9, 0.5],
      [`${kind}-right`, 0.1, 0.5],
      [`${kind}-up`, 0.5, 0.9],
      [`${kind}-down`, 0.5, 0.1],
    ]),
  )('%s travels that way', async (type, x, y) => {
    const middle = (await cross(type)).frames[20];
    expect([middle.color(x, y), middle.color(1 - x, 1 - y)]).toEqual(['blue', 'red']);
  });

  it('bring the first scene in from the background, without shortening it', async () => {
    const { frames } = await show({
      background: 'white',
      scenes: [{ background: 'blue', duration: 1, transition: {} }],
    });
    expect([frames.length, frames[0].color(), frames[13].color()]).toEqual([25, 'white', 'blue']);
  });
});

describe('layers', () => {
  const red = () => make('red.png', lavfi(flat('red', 1, 25, '100x50')), STILL);

  it('show on exactly their frames, across scenes', async () => {
    const scenes = [
      { source: solid('blue'), duration: 1, layers: [{ source: red(), start: 0.2, duration: 0.2 }] },
      { background: 'blue', duration: 1 },
    ];
    const { frames } = await show({ scenes, layers: [{ source: red(), start: 0.92, duration: 0.16 }] });
    expect(frames.flatMap((frame, n) => (frame.color() === 'red' ? [n] : []))).toEqual([
      ...count(5, 5),
      ...count(23, 4),
    ]);
  });

  it('are placed by position or by corner, and laid out again for another shape', async () => {
    const layers = [
      { source: red(), width: '25%', position: 'top right' },
      { source: solid('yellow'), x: 20, y: '50%', height: 60 },
    ];
    const { paths } = await render({ ...SMALL, scenes: [{ duration: 0.2, layers }] }, [
      {},
      { width: 240, height: 480 },
    ]);
    const boxes = paths.map((path) => ['red', 'yellow'].flatMap((color) => edges(watch(path).at(0).find(is(color)))));
    expectNear(boxes[0], [230, 10, 310, 50, 20, 120, 100, 180], 1);
    expectNear(boxes[1], [170, 10, 230, 40, 16, 240, 96, 300], 1);
  });

  it('fade evenly across a cut, up to their opacity', async () => {
    const layers = [{ source: red(), opacity: 0.8, fadeIn: 0.8, fadeOut: 0.4 }];
    const { frames } = await show({ scenes: [{ duration: 0.4 }, { duration: 1.2 }], layers });
    expectNear(
      frames.map((frame) => frame.rgb()[0]),
      [...count(0, 20, 10.2), ...count(204, 10, 0), ...count(204, 10, -20.4)],
      7,
    );
  });

  it('cut away to the frames asked for, end with their source, and loop', async () => {
    const layers = [
      { source: numbered(4), from: 3.6, start: 0.2 },
      { source: numbered(4), from: 3.8, start: 1, loop: true },
    ];
    const { path } = await render({ scenes: [{ source: numbered(), from: 20, duration: 3, layers }] });
    expect(numbersOf(path)).toEqual([
      ...count(500, 5),
      ...count(90, 10),
      ...count(515, 10),
      ...count(0, 50).map((n) => 95 + (n % 5)),
    ]);
  });

  it('draw a waveform that follows the sound', async () => {
    const source = sine(440, 3, '0.5*between(t,1,2)', 'burst');
    const video = await show({
      scenes: [{ source, layers: [{ waveform: true, color: 'yellow', width: 200, height: 100 }] }],
    });
    const heights = [0.9, 1.1, 1.9, 2.1]
      .map((time) => video.at(time).find(([level]) => level > 80))
      .map(({ top, bottom }) => bottom - top);
    expectNear(heights, [2, 90, 90, 2], 6);
  });
});

it('warns when every frame is black, and only then', async () => {
  const codes = async (scenes) => (await render({ ...SMALL, scenes })).job.warnings.map(({ code }) => code);
  expect(await codes([{ duration: 1 }])).toEqual(['OUTPUT_BLACK']);
  expect(await codes([{ duration: 1 }, { source: plain(), from: 2, duration: 0.04 }])).toEqual([]);
});
