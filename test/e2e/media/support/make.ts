import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../../support/folders.js';

// Small media with known content. Unless a test says otherwise it is 320x240 at 25 fps, in BT.709.

export const folder = tempFolder('media');

/** Runs ffmpeg once for each name. A string is split at spaces; a list is taken as it is. */
export function make(name: string, ...args): string {
  const path = join(folder, name);
  const words = args.flatMap((arg) => (typeof arg === 'string' ? arg.split(' ') : arg));
  if (!existsSync(path)) execFileSync('ffmpeg', ['-nostdin', '-v', 'error', ...words, `file:${path}`]);
  return path;
}

export function write(name: string, content: string | Uint8Array): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

export const lavfi = (...filters: string[]) => ['-f', 'lavfi', '-i', filters.join(',')];
export const from = (path: string) => ['-i', path];
export const box = (x, y, width, height, color) => `drawbox=x=${x}:y=${y}:w=${width}:h=${height}:c=${color}:t=fill`;
export const flat = (color, seconds, fps = 25, size = '320x240') =>
  `color=${color}:d=${seconds}:r=${fps}:s=${size},format=rgb24`;

/** Red, green, blue and yellow, a second each. */
export const clock = (seconds, fps = 25) =>
  [
    flat('red', seconds, fps),
    ...['lime', 'blue', 'yellow'].map((color, n) => `${box(0, 0, 'iw', 'ih', color)}:enable='gte(t,${n + 1})'`),
  ].join(',');

/** Red on the left, blue on the right. */
export const halves = (seconds, size = '320x240') =>
  `${flat('blue', seconds, 25, size)},${box(0, 0, 'iw/2', 'ih', 'red')}`;

/** Each frame shows its own number, as twelve bars. `numbersOf` reads them back. */
export const counter = (seconds, fps: number | string = 25) =>
  `nullsrc=s=12x2:d=${seconds}:r=${fps},format=gray,geq='255*mod(floor(N/pow(2,X)),2)',scale=192x108:flags=neighbor,setsar=1`;

/** 400, 800, 1200 and 1600 Hz, a second each. */
export const tones = (seconds, rate = 48_000) => `aevalsrc='0.25*sin(2*PI*400*(1+floor(t))*t)':d=${seconds}:s=${rate}`;
export const tone = (hertz, seconds, gain: number | string = 0.25) =>
  `aevalsrc='(${gain})*sin(2*PI*${hertz}*t)':d=${seconds}:s=48000`;

export const BT709 =
  'scale=out_color_matrix=bt709:out_range=tv,format=yuv420p,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv';
export const H264 = '-c:v libx264 -preset veryfast -crf 18';
export const STILL = '-frames:v 1 -update 1';

export const plain = () => make('plain.mp4', lavfi(clock(4), BT709), lavfi(tones(4)), H264, '-ac 2');
export const numbered = (seconds = 40) =>
  make(`numbered-${seconds}.mp4`, lavfi(counter(seconds), BT709), H264, '-g 50');
export const photo = () => make('halves.png', lavfi(halves(1)), STILL);
export const solid = (color, seconds = 4) => make(`${color}-${seconds}.mp4`, lavfi(flat(color, seconds), BT709), H264);
export const sine = (hertz, seconds, gain: number | string = 0.25, name = `${hertz}-${seconds}-${gain}`) =>
  make(`${name}.wav`, lavfi(tone(hertz, seconds, gain)));
