import type { Chapter, Cue, PlannedOutput } from '@renderhall/timeline';
import { stringifySync } from 'subtitle';

/** Tags and chapters in ffmpeg's metadata file format, which keeps callers' text off the command line. */
export function metadataFile(
  tags: PlannedOutput['tags'] & Record<string, string | undefined>,
  chapters: Chapter[],
): string {
  const line = (key: string, value: string) => `${key}=${escape(value)}`;
  // MP3 and WAV have no description, and players show their comment instead.
  const all = Object.entries({ ...tags, comment: tags.description }).flatMap(([key, value]) =>
    value ? [line(key, value)] : [],
  );
  const marks = chapters.flatMap(({ start, end, title }) => [
    '[CHAPTER]',
    'TIMEBASE=1/1000',
    `START=${Math.round(start * 1000)}`,
    `END=${Math.round(end * 1000)}`,
    line('title', title),
  ]);
  return [';FFMETADATA1', ...all, ...marks, ''].join('\n');
}

function escape(value: string): string {
  return value.replaceAll(/\r\n?/g, '\n').replaceAll(/[=;#\\\n]/g, '\\$&');
}

/** Ogg has no picture stream: its cover is a FLAC picture block in a tag (RFC 9639, section 8.8). */
export function pictureBlock(jpeg: Buffer): string {
  const FRONT_COVER = 3;
  const type = Buffer.from('image/jpeg');
  const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer).swap32();
  return Buffer.concat([words(FRONT_COVER, type.length), type, words(0, 0, 0, 0, 0, jpeg.length), jpeg]).toString(
    'base64',
  );
}

export function subtitleFile(cues: Cue[], format: 'srt' | 'vtt'): string {
  const nodes = cues.map(({ start, end, text }) => {
    // SRT has no escapes, but a line with an arrow in it would read as a new cue's times.
    const safe =
      format === 'vtt'
        ? text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')
        : text.replaceAll('-->', '→');
    return { type: 'cue', data: { start: Math.round(start * 1000), end: Math.round(end * 1000), text: safe } } as const;
  });
  return stringifySync(nodes, { format: format === 'vtt' ? 'WebVTT' : 'SRT' });
}
