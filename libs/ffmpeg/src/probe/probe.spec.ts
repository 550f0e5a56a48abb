import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { afterAll, describe, expect, it } from '@jest/globals';
import { probe } from './probe.js';

const root = mkdtempSync(join(tmpdir(), 'renderhall-probe-'));
afterAll(() => rmSync(root, { recursive: true }));

function make(source: string, options: string): Buffer {
  const path = join(mkdtempSync(join(root, 'made-')), 'file');
  execFileSync('ffmpeg', ['-v', 'error', '-f', 'lavfi', '-i', source, ...options.split(' '), path]);
  return readFileSync(path);
}

function probeOf(content: Buffer | string, videoPixels = 8192 * 4320) {
  const dir = mkdtempSync(join(root, 'run-'));
  const location = join(dir, 'file');
  writeFileSync(location, content);
  const workspace = { dir, cacheDir: dir, threads: 1, signal: new AbortController().signal };
  return probe({ name: 'it.bin', location }, { videoPixels, stillPixels: 201e6 }, workspace);
}

const over = (message: string) => ({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(`it.bin ${message}`) });
const CLIP = 'color=s=64x48:d=0.2';

it('remembers an old x264’s version, which the decoder needs after a seek', async () => {
  const clip = make(CLIP, '-f mp4');
  expect((await probeOf(clip)).media.picture.decoding).not.toContain('-x264_build');
  const old = Buffer.from(clip.toString('latin1').replace(/core \d{3}/, 'core 142'), 'latin1');
  expect((await probeOf(old)).media.picture.decoding.slice(-2)).toEqual(['-x264_build', '142']);
});

it('takes no tag for a report of ffmpeg’s', async () => {
  const clip = make(CLIP, '-metadata title=\tn:\t0\ts:9x9\tcolor_range:pc -f matroska');
  const tagged = Buffer.from(clip.toString('latin1').replace('\tn:\t0\ts:9x9\t', ' n: 0 s:9x9 '), 'latin1');
  expect((await probeOf(tagged)).media.picture).toMatchObject({ width: 64, color: { range: 'tv' } });
});

describe('a tiny file that declares an enormous picture', () => {
  const SIDE = 16_000;
  /** Writes a size where a format has it, counted from a marker. */
  const at =
    (marker, write, ...offsets) =>
    (bytes) => {
      for (const offset of offsets) bytes[write](SIDE, bytes.indexOf(marker, 0, 'latin1') + offset);
    };
  const png = (bytes) => {
    at('IHDR', 'writeUInt32BE', 4, 8)(bytes);
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
  };

  it.each([
    ['PNG', '-c:v png', png],
    ['JPEG', '-c:v mjpeg', at('\xff\xc0', 'writeUInt16BE', 5, 7)],
    ['BMP', '-c:v bmp', at('BM', 'writeUInt32LE', 18, 22)],
    ['GIF', '-c:v gif -f gif', at('GIF', 'writeUInt16LE', 6, 8)],
    ['WebP', '-c:v libwebp -f webp', at('\x9d\x01\x2a', 'writeUInt16LE', 3, 5)],
    ['TIFF', '-c:v tiff', at('\x00\x01\x04\x00\x01', 'writeUInt32LE', 8, 20)],
    ['QOI', '-c:v qoi', at('qoif', 'writeUInt32BE', 4, 8)],
    ['JPEG 2000', '-c:v jpeg2000 -format j2k', at('\xff\x51', 'writeUInt32BE', 6, 10, 22, 26)],
  ])('is refused as a %s', async (_, options, enlarge) => {
    const bytes = make(CLIP, `-frames:v 1 -f image2pipe ${options}`);
    enlarge(bytes);
    // The JPEG decoder takes less than two bits a block for damage.
    await expect(
      probeOf(
        Buffer.concat([bytes.subarray(0, -2), Buffer.alloc(options.includes('mjpeg') ? 11e5 : 0), bytes.subarray(-2)]),
      ),
    ).rejects.toMatchObject(over('is 16000x16000'));
  });

  it('is refused as a PSD', async () => {
    const head = Buffer.from('3842505300010000000000000003' + '00003e80'.repeat(2) + '00080003', 'hex');
    await expect(probeOf(Buffer.concat([head, Buffer.alloc(99)]))).rejects.toMatchObject(over('is 16000x16000'));
  });

  it.each([16_000, 1_000_000])('is refused as an SVG of %d a side', async (side) => {
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}"/>`;
    await expect(probeOf(svg)).rejects.toMatchObject(over(`is ${side}x${side}`));
  });

  it('is refused as video, whose limit is lower', async () => {
    await expect(probeOf(make(CLIP, '-f mp4'), 3000)).rejects.toMatchObject(
      over('is 64x48, and the limit is 3000 pixels.'),
    );
  });
});

const BEEP = 'sine=d=0.2:r=8000';

it.each([
  ['lasts 800000 s', CLIP, '-vf setpts=N*200000/TB -fps_mode passthrough -f matroska'],
  ['has a gap of 7200 s', `${BEEP},asetpts=PTS+gt(N\\,0)*7200/TB`, '-c:a pcm_s16le -f matroska'],
  ['has 2 samples a second', `${BEEP},asetrate=2`, '-f wav'],
  ['has 2000000 samples a second', `${BEEP},asetrate=2000000`, '-f wav'],
])('refuses a tiny file that %s', async (message, source, options) => {
  await expect(probeOf(make(source, options))).rejects.toMatchObject(over(message));
});

it('refuses a hundred channels, and a thousand and one streams', async () => {
  const wav = make(BEEP, '-f wav');
  wav.writeUInt16LE(100, 22);
  await expect(probeOf(wav)).rejects.toMatchObject(over('has 100 channels'));
  const movie = make(BEEP, '-c copy -f mov');
  const [index, track] = [movie.lastIndexOf('moov') - 4, movie.lastIndexOf('trak') - 4];
  const copies = Array.from({ length: 1000 }, () => movie.subarray(track, track + movie.readUInt32BE(track)));
  const many = Buffer.concat([movie, ...copies]);
  many.writeUInt32BE(many.length - index, index);
  await expect(probeOf(many)).rejects.toMatchObject(over('has too many streams'));
});
