import { join } from 'node:path';
import { unreadable } from '../faults.js';
import { ffmpeg } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { ANIMATED_FORMATS, SEEKABLE_FORMATS, sourceInput, STILL_FORMATS, type Located } from '../input.js';
import type { Workspace } from '../run.js';
import { pictureStream, soundStreams, type Header, type Stream } from './header.js';
import type { Scan } from './packets.js';
import { probePicture } from './picture.js';
import type { PixelLimits } from './read.js';
import type { SoundForm } from './sound.js';

const COPIED_CODECS = 'h264 hevc av1 vp8 vp9 mpeg2video prores dnxhd mjpeg dvvideo ffv1'.split(' ');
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
  form: SoundForm | undefined,
  limits: PixelLimits,
  workspace: Workspace,
): Promise<string> {
  const [picture, sounds] = [pictureStream(header), soundStreams(header)];
  if (!picture && sounds.length === 0) throw unreadable(file.name, 'it holds no picture or sound.');
  // Refuses what is too large or undecodable before any time goes into copying it.
  const probed = picture && (await probePicture(file, header, picture, limits.videoPixels, workspace));
  const graph = new Graph();
  graph.input(sourceInput(file, ['-fflags', '+genpts', ...(probed?.picture.decoding ?? [])]), file.name);
  const streams = [...(picture ? pictureArguments(header, picture) : []), ...soundArguments(graph, sounds, form)];
  await ffmpeg(graph, [...streams, '-f', 'matroska', 'copy'], workspace, { mendTimestamps: true });
  return join(workspace.dir, 'copy');
}

function pictureArguments({ container }: Header, { index, codec_name: codec = '' }: Stream): string[] {
  // These keep no display order, so the times of reordered frames come only from decoding.
  const isUnordered = ['avi', 'h264', 'hevc', 'mpegvideo', 'asf'].includes(container) && /^(h264|hevc)$/.test(codec);
  const encoder = COPIED_CODECS.includes(codec) && !isUnordered ? ['copy'] : LOSSLESS;
  return ['-map', `0:${index}`, '-fps_mode', 'vfr', '-c:v', ...encoder];
}

function soundArguments(graph: Graph, sounds: Stream[], form: SoundForm | undefined): string[] {
  const [first, second] = sounds.map(({ index }) => ({ label: `0:${index}`, type: 'audio' }) as const);
  if (!first) return [];
  return [
    second ? graph.map(graph.chain([first, second], ['amerge'])) : ['-map', first.label],
    (sounds[0]?.channels ?? 0) > 8 ? ['-af', 'pan=stereo|c0=c0|c1=c1'] : [],
    form ? ['-ac', String(form.channels), '-ar', String(form.sampleRate)] : [],
    ['-c:a', 'flac', '-compression_level', '0'],
  ].flat();
}
