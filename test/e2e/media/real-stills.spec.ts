import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from '@jest/globals';
import { heic } from './support/heic.js';
import { BT709, flat, halves, lavfi, make, solid, STILL, write } from './support/make.js';
import { expectNear, watch } from './support/measure.js';
import { render, transcode } from './support/studio.js';

const HEVC = '-frames:v 1 -c:v libx265 -preset ultrafast -x265-params log-level=none:info=0 -tag:v hvc1';
const still = (name, ...args) => make(name, lavfi(halves(1)), ...args);

it.each([
  ['WebP', () => still('still.webp', '-frames:v 1 -quality 90')],
  [
    'AVIF',
    () => make('still.avif', lavfi(halves(1), BT709), '-frames:v 1 -c:v libaom-av1 -still-picture 1 -cpu-used 8'),
  ],
  ['HEIC', () => write('still.heic', heic([make('frame.mp4', lavfi(halves(1), BT709), HEVC)], [320, 240]))],
  ['16-bit PNG', () => still('deep.png', STILL, '-pix_fmt rgb48be')],
  ['paletted PNG', () => still('palette.png', STILL, '-pix_fmt pal8')],
  ['one-frame GIF', () => still('still.gif', '-frames:v 1')],
  ['TIFF', () => still('still.tiff', STILL)],
  ['BMP', () => still('still.bmp', STILL)],
  [
    'SVG',
    () =>
      write(
        'still.svg',
        '\ufeff<!-- Two halves -->\r\n<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 3"><path d="M0 0h4v3H0z" fill="blue"/><path d="M0 0h2v3H0z" fill="red"/></svg>',
      ),
  ],
])('holds a %s for as long as asked', async (_, file) => {
  const { frames } = watch(
    (await render({ width: 320, height: 240, scenes: [{ source: file(), duration: 1.5 }] })).path,
  );
  expect([frames.length, frames[44].color(0.02, 0.02), frames[44].color(0.98, 0.98)]).toEqual([45, 'red', 'blue']);
});

it('stitches and turns a phone’s HEIC, which is a grid of tiles', async () => {
  const tiles = ['red', 'blue'].map((color) =>
    make(`${color}-tile.mp4`, lavfi(flat(color, 1, 25, '192x256'), BT709), HEVC),
  );
  const source = write('tiled.heic', heic(tiles, [192, 256], { size: [360, 240], quarterTurns: 3 }));
  const { width, height, frames } = watch((await transcode(source, { outputs: [{ format: 'jpg' }] })).path);
  expect([width, height, frames[0].color(0.5, 0.2), frames[0].color(0.5, 0.8)]).toEqual([240, 360, 'red', 'blue']);
});

it('turns a photo by its EXIF orientation, and carries none of its EXIF over', async () => {
  const jpeg = readFileSync(still('photo.jpg', STILL, '-pix_fmt yuvj420p -q:v 2'));
  const exif = Buffer.from('ffe100224578696600004d4d002a00000008000101120003000000010006000000000000', 'hex');
  const { path } = await transcode(write('turned.jpg', Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)])), {
    outputs: [{ format: 'jpg' }],
  });
  const { width, height, frames } = watch(path);
  expect([width, height, frames[0].color(0.5, 0.2), frames[0].color(0.5, 0.8)]).toEqual([240, 320, 'red', 'blue']);
  expect(readFileSync(path, 'latin1')).not.toContain('Exif');
});

it('converts a phone’s Display P3 photo, and leaves the same pixels alone without its profile', async () => {
  const jpeg = readFileSync(make('p3.jpg', lavfi(flat('0xc87850', 1)), STILL, '-pix_fmt yuvj444p -q:v 1'));
  const profile = Buffer.concat([
    Buffer.from('ICC_PROFILE\0\x01\x01'),
    Buffer.alloc(36),
    Buffer.from('acspAPPL'),
    Buffer.from('Display P3', 'utf16le').swap16(),
  ]);
  const marker = Buffer.from([0xff, 0xe2, 0, profile.length + 2]);
  const sources = [
    write('untagged.jpg', jpeg),
    write('tagged.jpg', Buffer.concat([jpeg.subarray(0, 2), marker, profile, jpeg.subarray(2)])),
  ];
  const { frames } = watch(
    (await render({ width: 64, height: 48, fps: 1, scenes: sources.map((source) => ({ source, duration: 1 })) })).path,
  );
  expectNear(
    frames.flatMap((frame) => frame.rgb()),
    [200, 120, 80, 213, 115, 70],
    4,
  );
});

it('blends a PNG’s alpha, and shows nothing of the colour under its clear part', async () => {
  const thirds =
    "format=gbrap,geq=r='255*lt(X,214)':g='255*gte(X,214)':b=0:a='if(lt(X,106),255,128*lt(X,214))',format=rgba";
  const source = make('alpha.png', lavfi(flat('black', 1), thirds), STILL);
  const scenes = [
    { source: solid('blue'), duration: 1, layers: [{ source }] },
    { source, background: 'blue', duration: 1 },
  ];
  const video = watch((await render({ scenes })).path);
  for (const time of [0.5, 1.5])
    expectNear(
      [0.15, 0.5, 0.85].flatMap((x) => video.at(time).rgb(x)),
      [255, 0, 0, 128, 0, 127, 0, 0, 255],
      8,
    );
});

it('keeps the levels of a JPEG and of standard-definition video, whose matrix differs from ours', async () => {
  const beige = lavfi(flat('0xada195', 1));
  const exact = (range) => `-vf scale=flags=bicubic+accurate_rnd:out_color_matrix=bt601:out_range=${range}`;
  const sources = [
    make('beige.jpg', beige, exact('pc'), STILL, '-q:v 1 -pix_fmt yuvj420p'),
    make('beige.mp4', beige, exact('tv'), '-pix_fmt yuv420p -colorspace smpte170m -qp 1'),
  ];
  for (const source of sources) {
    const { path } = await render({ width: 160, height: 120, scenes: [{ source, duration: 0.2 }] });
    const planes = readFileSync(make(`${basename(source)}.yuv`, ['-i', path], '-frames:v 1'));
    const luma = planes.subarray(0, 160 * 120).reduce((sum, level) => sum + level, 0) / (160 * 120);
    expectNear(luma, 16 + (219 * (0.2126 * 0xad + 0.7152 * 0xa1 + 0.0722 * 0x95)) / 255, 0.8);
  }
});
