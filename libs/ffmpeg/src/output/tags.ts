import type { Chapter, Cue, Format, PlannedOutput } from '@renderhall/timeline';
import { formatTimestamp, stringifySync } from 'subtitle';
import type { Graph } from '../graph.js';
import { ownInput } from '../input.js';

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
      return [...tag(key, new Date(Math.round(start * 1000)).toISOString().slice(11, 23)), ...tag(`${key}NAME`, title)];
    });
    return [...all, ...marks, ...tag('METADATA_BLOCK_PICTURE', cover && pictureBlock(cover))];
  }
  const times = chapters.map(
    ({ start, end }) =>
      `[CHAPTER]\nTIMEBASE=1/1000\nSTART=${Math.round(start * 1000)}\nEND=${Math.round(end * 1000)}\n`,
  );
  const input = graph.input(ownInput(graph.file(`;FFMETADATA1\n${times.join('')}`), ['-f', 'ffmetadata']));
  const titles = chapters.flatMap(({ title }, index) => tag('title', title, `:c:${index}`));
  return ['-map_chapters', String(input), ...all, ...titles];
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

/** Adds the cues as the input for a subtitle track, and gives its number. */
export function subtitleInput(graph: Graph, cues: Cue[], format: Format): number {
  if (format === 'webm') return graph.input(ownInput(graph.file(subtitleFile(cues, 'vtt')), ['-f', 'webvtt']));
  // Read as plain text, only a backslash still means something on the way to MP4, and a word joiner disarms it.
  const text = subtitleFile(cues, 'srt').replaceAll('\\', '\u2060\\\u2060');
  return graph.input(ownInput(graph.file(text), ['-f', 'srt', '-c:s', 'text', '-keep_ass_markup', '1']));
}

export function subtitleFile(cues: Cue[], format: 'srt' | 'vtt'): string {
  // The library writes the header only with the first cue.
  if (cues.length === 0 && format === 'vtt') return 'WEBVTT\n';
  const nodes = cues.map((cue) => {
    const { start, end, text } = cue;
    // SRT has no escapes, but a line with an arrow in it would read as a new cue's times.
    const safe = format === 'vtt' ? wordTimed(cue) : text.replaceAll('-->', '→');
    return { type: 'cue', data: { start: Math.round(start * 1000), end: Math.round(end * 1000), text: safe } } as const;
  });
  return stringifySync(nodes, { format: format === 'vtt' ? 'WebVTT' : 'SRT' });
}

/** A cue's text as WebVTT, with a timestamp before each word whose time is known. They must lie inside the cue. */
function wordTimed({ start, end, text, marks = [] }: Cue): string {
  const inside = marks.filter(
    ([, time], index) => time > (marks[index - 1]?.[1] ?? start) + 0.001 && time < end - 0.001,
  );
  return [[0, start] as const, ...inside]
    .map(([offset, time], index) => {
      const words = text.slice(offset, inside[index]?.[0]);
      const stamp = index > 0 ? `<${formatTimestamp(Math.round(time * 1000), { format: 'WebVTT' })}>` : '';
      return stamp + words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    })
    .join('');
}
