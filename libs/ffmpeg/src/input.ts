import type { Media } from '@renderhall/timeline';

/** A caller's file: a path with no extension, so that only its content counts, or a loopback address that serves ranges. */
export type Located = {
  name: string;
  location: string;
  /** ffmpeg knows an SVG only if it starts with its declaration or its root, and many start with a comment. */
  isDrawing?: boolean;
};
export type OpenSource = Located & { media: Media };
/** By SHA-256. */
export type OpenSources = ReadonlyMap<string, OpenSource>;

export const STILL_FORMATS = ['jpeg', 'png', 'webp', 'bmp', 'tiff', 'gif', 'jpegxl', 'psd', 'svg', 'j2k', 'qoi'].map(
  (name) => `${name}_pipe`,
);
export const ANIMATED_FORMATS = ['gif', 'apng', 'webp_anim', 'jpegxl_anim'];
/** These find a time exactly. Anything else is copied once into one that does. */
export const SEEKABLE_FORMATS = ['mov', 'matroska', 'wav', 'w64', 'aiff', 'caf', 'flac', 'mp3', 'yuv4mpegpipe'];
const OTHER_FORMATS =
  'mpegts mpeg avi flv asf mxf dv ogg nut rm wtv ivf h264 hevc mpegvideo aac ac3 eac3 dts amr au wv ape';

/** None of these can name another file, as a playlist or a concat list does. */
const FORMATS = [...STILL_FORMATS, ...ANIMATED_FORMATS, ...SEEKABLE_FORMATS, ...OTHER_FORMATS.split(' ')].join(',');

export const AS_DRAWING = ['-f', 'svg_pipe'];

export function sourceInput({ location, isDrawing }: Located, options: string[] = []): string[] {
  const protocols = location.startsWith('http:') ? 'http,tcp' : 'file';
  return [
    '-protocol_whitelist',
    protocols,
    '-format_whitelist',
    FORMATS,
    ...(isDrawing ? AS_DRAWING : []),
    ...options,
    '-i',
    location,
  ];
}

/** A file that we wrote ourselves. */
export function ownInput(path: string, options: string[] = []): string[] {
  return ['-protocol_whitelist', 'file', ...options, '-i', path];
}

/** Lands at or before this timestamp. Timestamps are kept as the file has them, and the graph trims by them. */
export function seekTo(timestamp: number): string[] {
  return ['-seek_timestamp', '1', '-noaccurate_seek', '-ss', timestamp.toFixed(6)];
}

export function opened(sources: OpenSources, sha256: string): OpenSource {
  const source = sources.get(sha256);
  if (!source) throw new Error(`Source ${sha256} was not opened.`);
  return source;
}
