import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect } from '@jest/globals';

// Tests judge a file by decoding all of it with plain ffmpeg, which shares no code with the renderer.

// Inside Jest each use of a global is a call out of its sandbox, which is slow in a loop over samples.
const { Math } = globalThis;

const decode = (path, ...args) =>
  execFileSync('ffmpeg', ['-nostdin', '-v', 'error', '-xerror', '-i', path, ...args, '-'], { maxBuffer: 2 ** 30 });

export const COLORS = {
  red: [255, 0, 0],
  green: [0, 255, 0],
  blue: [0, 0, 255],
  yellow: [255, 255, 0],
  black: [0, 0, 0],
  white: [255, 255, 255],
};

export function probe(path) {
  const found = JSON.parse(
    String(
      execFileSync('ffprobe', ['-v', 'fatal', '-of', 'json', '-show_format', '-show_streams', '-show_chapters', path]),
    ),
  );
  const of = (type) => found.streams.find((stream) => stream.codec_type === type && !stream.disposition.attached_pic);
  return { ...found, video: of('video'), audio: of('audio'), duration: Number(found.format.duration) };
}

/** Every frame, in RGB by the file's own colour tags. */
export function watch(path) {
  const { width, height, r_frame_rate } = probe(path).video;
  const [num, den] = r_frame_rate.split('/');
  const bytes = decode(
    path,
    '-map',
    '0:v:0',
    '-fps_mode',
    'passthrough',
    '-vf',
    'scale=flags=accurate_rnd+full_chroma_int',
    '-pix_fmt',
    'rgb24',
    '-f',
    'rawvideo',
  );
  const size = width * height * 3;
  const frames = Array.from({ length: bytes.length / size }, (_, n) =>
    frameOf(bytes.subarray(n * size, (n + 1) * size), width, height),
  );
  return { width, height, frames, at: (seconds) => frames[Math.floor((seconds * num) / den + 1e-6)] };
}

function frameOf(bytes, width, height) {
  const pixel = (x, y) => [...bytes.subarray((y * width + x) * 3, (y * width + x) * 3 + 3)];
  /** Places are shares of the frame. */
  const rgb = (x = 0.5, y = 0.5) => pixel(Math.floor(x * width), Math.floor(y * height));
  return {
    bytes,
    rgb,
    /** The name of a pure colour, or else the numbers. */
    color: (x?, y?) => Object.keys(COLORS).find((name) => isNear(rgb(x, y), COLORS[name], 24)) ?? String(rgb(x, y)),
    /** The box around the pixels that pass a test, how many there are, and their centre. */
    find(test: (rgb: number[]) => boolean) {
      const found = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity, count: 0 };
      for (let at = 0; at < width * height; at += 1) {
        const [x, y] = [at % width, Math.floor(at / width)];
        if (!test([bytes[at * 3], bytes[at * 3 + 1], bytes[at * 3 + 2]])) continue;
        Object.assign(found, {
          left: Math.min(found.left, x),
          top: Math.min(found.top, y),
          right: Math.max(found.right, x + 1),
          bottom: y + 1,
          count: found.count + 1,
        });
      }
      return found;
    },
  };
}

export const isNear = (rgb, wanted, within) =>
  rgb.every((value, channel) => Math.abs(value - wanted[channel]) <= within);
export const is = (name) => (rgb) => isNear(rgb, COLORS[name], 100);

export function expectNear(values, wanted, within) {
  const [got, goal] = [[values].flat(), [wanted].flat()];
  expect(got.map((value, index) => (Math.abs(value - goal[index]) <= within ? goal[index] : value))).toEqual(goal);
}

/** The numbers that a `counter` video's frames show. */
export function numbersOf(path): number[] {
  const bars = decode(
    path,
    '-map',
    '0:v:0',
    '-fps_mode',
    'passthrough',
    '-vf',
    'format=gray,scale=12:1:flags=area',
    '-f',
    'rawvideo',
  );
  return Array.from({ length: bars.length / 12 }, (_, n) =>
    bars.subarray(n * 12, n * 12 + 12).reduce((sum, level, bit) => sum + (level > 128 ? 2 ** bit : 0), 0),
  );
}

export const digestsOf = (path) => String(decode(path, '-map', '0:v:0', '-f', 'framemd5')).match(/\w{32}$/gm);

/** How many sequence parameter sets an MP4's header has, and then, if that is one, how many picture sets. */
export function parameterSetCountsOf(path) {
  const bytes = readFileSync(path);
  const record = bytes.subarray(bytes.indexOf('avcC') + 4);
  return [record[5] & 31, record[8 + record.readUInt16BE(6)]];
}

export const count = (first, length, step = 1) => Array.from({ length }, (_, n) => first + n * step);

const RATE = 48_000;

/** One channel's samples, at 48 kHz. */
export function hear(path, channel = 0) {
  const bytes = decode(path, '-map', '0:a:0', '-af', `pan=mono|c0=c${channel}`, '-ar', String(RATE), '-f', 'f32le');
  const samples = new Float32Array(new Uint8Array(bytes).buffer);
  const part = (start, end) => samples.subarray(Math.round(start * RATE), Math.round(end * RATE));
  /** The level of one frequency, in dBFS at its peak. */
  const level = (hertz, start, end) => {
    const some = part(start, end);
    const [re, im] = [Math.cos, Math.sin].map((wave) =>
      some.reduce((sum, value, n) => sum + value * wave((2 * Math.PI * hertz * n) / RATE), 0),
    );
    return 20 * Math.log10((2 * Math.hypot(re, im)) / some.length);
  };
  const peak = (start = 0, end = Infinity) =>
    20 * Math.log10(part(start, end).reduce((most, value) => Math.max(most, Math.abs(value)), 0));
  return {
    samples,
    duration: samples.length / RATE,
    level,
    peak,
    /** Which of the `tones` sounds around a time. */
    tone: (time) =>
      peak(time - 0.02, time + 0.02) < -60
        ? 'silent'
        : [400, 800, 1200, 1600].find((hertz) => level(hertz, time - 0.02, time + 0.02) > -20),
    /** When each burst of sound begins. */
    onsets(gapSeconds = 0.04) {
      const times = [];
      let last = -Infinity;
      samples.forEach((value, n) => {
        if (Math.abs(value) < 0.15) return;
        if (n - last > gapSeconds * RATE) times.push(n / RATE);
        last = n;
      });
      return times;
    },
  };
}

export function loudnessOf(path) {
  const { stderr } = spawnSync(
    'ffmpeg',
    ['-nostdin', '-i', path, '-map', '0:a:0', '-af', 'ebur128=framelog=quiet:peak=true', '-f', 'null', '-'],
    { encoding: 'utf8' },
  );
  const last = (pattern) => Number([...stderr.matchAll(pattern)].at(-1)[1]);
  return { lufs: last(/I: +(\S+) LUFS/g), truePeak: last(/Peak: +(\S+) dBFS/g) };
}
