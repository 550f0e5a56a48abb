import { readFile } from 'node:fs/promises';
import type { Picture, Size } from '@renderhall/timeline';
import { overLimit, unreadable } from '../faults.js';
import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { AS_DRAWING, sourceInput, type Located } from '../input.js';
import type { Workspace } from '../run.js';
import type { Header, Stream } from './header.js';

/** A drawing has no size in pixels, so it is drawn large enough for any frame up to 4K. */
const DRAWING_PIXELS = 3840;
const MATRICES = ['bt709', 'bt470bg', 'smpte170m', 'smpte240m', 'fcc', 'bt2020nc'];

/**
 * Decodes the first frame, which alone shows the size that is left after rotation, cropping and the stitching of
 * tiles. Also gives that frame's timestamp.
 */
export async function probePicture(
  file: Located,
  header: Header,
  stream: Stream,
  maxPixels: number,
  workspace: Workspace,
): Promise<{ picture: Picture; startsAt: number }> {
  const grid = header.stream_groups.find((group) => group.type === 'Tile Grid' && group.disposition.default);
  const { width = 0, height = 0 } = grid?.components[0] ?? stream;
  if (width * height > maxPixels) throw overLimit(file.name, `is ${width}x${height}`, `${maxPixels} pixels`);
  if (!stream.codec_name)
    throw unreadable(file.name, `its video codec (${stream.codec_tag_string}) is unknown. Export it as H.264.`);
  if (stream.side_data_list.some((data) => data.dv_profile === 5)) {
    throw unreadable(file.name, 'it is Dolby Vision profile 5, which only Dolby’s decoder shows in the right colours.');
  }

  const specifier = grid ? `g:${grid.index}` : String(stream.index);
  const decoding = [
    ...(stream.codec_name === 'svg' ? await drawingOf(file, stream) : decodingOf(stream)),
    // Decoders count their padding too.
    '-max_pixels',
    String(maxPixels * 2),
  ];
  const graph = new Graph();
  const input = graph.input(sourceInput(file, decoding), file.name);
  const shown = graph.chain({ label: `${input}:${specifier}`, type: 'video' }, [
    'trim=end_frame=1',
    'showinfo=checksum=0',
  ]);
  let report = '';
  const onReport = (line: string) => (report += / n: +0 |color_range:|User Data=/.test(line) ? line.slice(0, 400) : '');
  await ffmpeg(graph, [...graph.map(shown), ...NOWHERE], workspace, { onReport });

  const field = (name: string) => new RegExp(` ${name}: *(\\S+)`).exec(`${report.replaceAll('[', ' [')} `)?.[1] ?? '';
  const [across, down] = field('s').split('x').map(Number);
  if (!across || !down) throw unreadable(file.name, 'none of its picture can be decoded.');
  const frame = { width: across, height: down };
  const [num, den] = field('sar').split('/').map(Number);
  // A still's pixel shape is its print resolution, which no viewer applies.
  const pixelShape = num && den && !header.container.endsWith('_pipe') ? num / den : 1;
  const format = field('fmt');
  const picture: Picture = {
    stream: specifier,
    decoding: [...decoding, ...workaroundsFor(stream, report)],
    frame,
    ...displayed(frame, pixelShape),
    alpha: /^(yuva|gbrap|ya\d|pal8|argb|abgr|rgba|bgra)/.test(format),
    interlaced: field('i') !== 'P' || /^[tb]{2}$/.test(stream.field_order ?? ''),
    color: colorOf(field, format, frame),
  };
  return { picture, startsAt: Number(field('pts_time')) || 0 };
}

/** Wide pixels are stretched. Narrow ones, as in 4:3 NTSC, are squeezed: that is how players keep the line count. */
function displayed({ width, height }: Size, pixelShape: number): Size {
  if (pixelShape < 1 && width <= height) return { width, height: Math.round(height / pixelShape) };
  return { width: Math.max(1, Math.round(width * pixelShape)), height };
}

/** ffmpeg takes a drawing that has only a viewBox, as design tools often write, for a square of 100. */
async function drawingOf({ location }: Located, stream: Stream): Promise<string[]> {
  const isUnsized = stream.width === 100 && stream.height === 100;
  const viewBox = isUnsized
    ? /\sviewBox=["']([^"']+)/.exec(await readFile(location, 'utf8').catch(() => ''))?.[1]
    : undefined;
  const [, , width = stream.width, height = stream.height] =
    viewBox
      ?.trim()
      .split(/[\s,]+/)
      .map(Number) ?? [];
  const side = (length: number) =>
    String(Math.max(2, Math.round((length * DRAWING_PIXELS) / Math.max(width, height)) || 0));
  return [...AS_DRAWING, '-width', side(width), '-height', side(height)];
}

/** Old x264 wrote streams that decode rightly only when its version is known, and a seek skips the frame that gives it. */
function workaroundsFor({ codec_name }: Stream, report: string): string[] {
  const notes = [...report.matchAll(/User Data=(\w+)/g)].map(([, hex = '']) =>
    Buffer.from(hex, 'hex').toString('latin1'),
  );
  const build = /x264 - core (\d+)/.exec(notes.join())?.[1];
  return codec_name === 'h264' && Number(build) < 151 ? ['-x264_build', String(build)] : [];
}

function decodingOf({ codec_name, tags }: Stream): string[] {
  // ffmpeg's own VP8 and VP9 decoders drop the alpha channel.
  const hasAlpha = (tags.alpha_mode ?? tags.ALPHA_MODE) === '1';
  return hasAlpha && /^vp[89]$/.test(codec_name ?? '') ? ['-c:v', codec_name === 'vp8' ? 'libvpx' : 'libvpx-vp9'] : [];
}

function colorOf(field: (name: string) => string, format: string, { width, height }: Size): Picture['color'] {
  const isYuv = /^(yuv|nv|uyvy|yuyv|p[024]1)/.test(format);
  const isHd = Math.max(width, height) >= 1280 || Math.min(width, height) > 576;
  const primaries = field('color_primaries');
  const guess = primaries === 'bt2020' ? 'bt2020nc' : isHd ? 'bt709' : 'smpte170m';
  const range = field('color_range');
  return {
    matrix: MATRICES.find((known) => known === field('color_space')) ?? guess,
    range: range === 'pc' || (range !== 'tv' && !isYuv) ? 'pc' : 'tv',
    primaries,
    transfer: field('color_trc'),
  };
}
