import { join } from 'node:path';
import { ffmpeg, unreadable } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { ANIMATED_FORMATS, SEEKABLE_FORMATS, sourceInput, STILL_FORMATS, type Located } from '../input.js';
import type { Workspace } from '../run.js';
import { pictureStream, soundStreams, type Header } from './header.js';
import type { Scan } from './packets.js';
import { probePicture } from './picture.js';
import type { PixelLimits } from './probe.js';

const COPIED_CODECS = [
  'h264',
  'hevc',
  'av1',
  'vp8',
  'vp9',
  'mpeg2video',
  'prores',
  'dnxhd',
  'mjpeg',
  'dvvideo',
  'ffv1',
];
const LOSSLESS = ['libx264', '-preset', 'ultrafast', '-qp', '0', '-g', '30', '-vf', 'crop=trunc(iw/2)*2:trunc(ih/2)*2'];

export const isStill = ({ container }: Header) => STILL_FORMATS.includes(container);

export function seeksExactly(header: Header, scan: Scan): boolean {
  const { container, format } = header;
  const picture = pictureStream(header);
  if (isStill(header) || ANIMATED_FORMATS.includes(container) || scan.streams.size === 0) return true;
  if (container === 'ogg') return !picture;
  // A browser's recording has no duration because it has no index either.
  if (container === 'matroska' && !format.duration) return false;
  return SEEKABLE_FORMATS.includes(container) && !(picture && scan.streams.get(picture.index)?.untimed);
}

/** Loses nothing. Sound is decoded, which also evens out the changes of channels and rate that broadcasts have. */
export async function seekableCopy(
  file: Located,
  header: Header,
  limits: PixelLimits,
  workspace: Workspace,
): Promise<string> {
  const picture = pictureStream(header);
  // Refuses what is too large or undecodable before any time goes into copying it.
  if (picture) await probePicture(file, header, picture, limits.videoPixels, workspace);
  const sounds = soundStreams(header);
  const graph = new Graph();
  graph.input(sourceInput(file, ['-fflags', '+genpts']), file.name);
  // These keep no display order, so the times of reordered frames come only from decoding.
  const isOrdered =
    !['avi', 'h264', 'hevc', 'mpegvideo', 'asf'].includes(header.container) ||
    !/^(h264|hevc)$/.test(picture?.codec_name ?? '');
  const codec = isOrdered && COPIED_CODECS.includes(picture?.codec_name ?? '') ? ['copy'] : LOSSLESS;
  const video = picture ? ['-map', `0:${picture.index}`, '-fps_mode', 'vfr', '-c:v', ...codec] : [];
  const [first, second] = sounds.map((sound) => ({ label: `0:${sound.index}`, type: 'audio' }) as const);
  const audio =
    first && second ? graph.map(graph.chain([first, second], ['amerge'])) : first ? ['-map', first.label] : [];
  const flac = [
    '-c:a',
    'flac',
    '-compression_level',
    '0',
    ...((sounds[0]?.channels ?? 0) > 8 ? ['-af', 'pan=stereo|c0=c0|c1=c1'] : []),
  ];
  if (!picture && !first) throw unreadable(file.name, 'it holds no picture or sound.');
  await ffmpeg(graph, [...video, ...audio, ...flac, '-f', 'matroska', 'copy'], workspace, { mendTimestamps: true });
  return join(workspace.dir, 'copy');
}
