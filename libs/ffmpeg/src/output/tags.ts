import { toClock, type Chapter, type Format, type PlannedOutput } from '@renderhall/timeline';
import type { Graph } from '../graph.js';
import { ownInput } from '../input.js';

const IN_MP4: Format[] = ['mp4', 'mov', 'm4a', 'm4b'];
/** An MP4's chapter lasts 2^31 ticks at most. By default they are its finest track's, and ffmpeg drops a longer one. */
const LONG_CHAPTER_SECONDS = 7200;

/**
 * The arguments that write tags and chapters. Each text is read from a file of its own: ffmpeg's metadata format
 * cannot hold every text, since a backslash at the end of one swallows the next line.
 */
export function tagArguments(
  graph: Graph,
  { format, tags }: PlannedOutput,
  chapters: Chapter[],
  cover?: Buffer,
): string[] {
  const tag = (key: string, value?: string, of = '') =>
    value ? [`-/metadata${of}`, graph.file(`${key}=${value}`)] : [];
  // MP3 and WAV have no description, and players show their comment instead.
  const all = Object.entries({ ...tags, comment: tags.description }).flatMap(([key, value]) => tag(key, value));
  if (format === 'opus' || format === 'flac') {
    const marks = chapters.flatMap(({ start, title }, index) => {
      const key = `CHAPTER${String(index).padStart(3, '0')}`;
      return [...tag(key, toClock(start)), ...tag(`${key}NAME`, title)];
    });
    return [...all, ...marks, ...tag('METADATA_BLOCK_PICTURE', cover && pictureBlock(cover))];
  }
  const times = chapters.map(
    ({ start, end }) =>
      `[CHAPTER]\nTIMEBASE=1/1000\nSTART=${Math.round(start * 1000)}\nEND=${Math.round(end * 1000)}\n`,
  );
  const input = graph.input(ownInput(graph.file(`;FFMETADATA1\n${times.join('')}`), ['-f', 'ffmetadata']));
  const titles = chapters.flatMap(({ title }, index) => tag('title', title, `:c:${index}`));
  const isLong = IN_MP4.includes(format) && chapters.some(({ start, end }) => end - start > LONG_CHAPTER_SECONDS);
  return ['-map_chapters', String(input), ...all, ...titles, ...(isLong ? ['-movie_timescale', '1000'] : [])];
}

/** Ogg has no picture stream: its cover is a FLAC picture block in a tag (RFC 9639, section 8.8). */
function pictureBlock(jpeg: Buffer): string {
  const FRONT_COVER = 3;
  const type = Buffer.from('image/jpeg');
  const words = (...values: number[]) => Buffer.from(new Uint32Array(values).buffer).swap32();
  return Buffer.concat([words(FRONT_COVER, type.length), type, words(0, 0, 0, 0, 0, jpeg.length), jpeg]).toString(
    'base64',
  );
}
