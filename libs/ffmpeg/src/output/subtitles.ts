import { toClock, type Cue, type Format } from '@renderhall/timeline';
import type { Graph } from '../graph.js';
import { ownInput } from '../input.js';

/** Adds the cues as an input, and gives the arguments that make a subtitle track of it. */
export function subtitleArguments(graph: Graph, cues: Cue[], format: Format): string[] {
  const map = (text: string, ...options: string[]) => ['-map', `${graph.input(ownInput(graph.file(text), options))}:s`];
  if (format === 'webm') return map(subtitleFile(cues, 'vtt'), '-f', 'webvtt');
  // Read as plain text, only a backslash still means something on the way to MP4, and a word joiner disarms it.
  const text = subtitleFile(cues, 'srt').replaceAll('\\', '\u2060\\\u2060');
  // In ffmpeg's own microseconds, a gap of 36 minutes overflows, and every caption after it comes too early.
  const encoding = ['-c:s', 'mov_text', '-time_base:s', '1/1000'];
  return [...map(text, '-f', 'srt', '-c:s', 'text', '-keep_ass_markup', '1'), ...encoding];
}

export function subtitleFile(cues: Cue[], format: 'srt' | 'vtt'): string {
  const isVtt = format === 'vtt';
  const blocks = cues.map((cue, index) => {
    const times = `${toClock(cue.start)} --> ${toClock(cue.end)}`;
    // SRT has no escapes, but a line with an arrow in it would read as a new cue's times.
    const [line, text] = isVtt
      ? [times, wordTimed(cue)]
      : [times.replaceAll('.', ','), cue.text.replaceAll('-->', '→')];
    return `${index + 1}\n${line}\n${text}\n`;
  });
  return [...(isVtt ? ['WEBVTT\n'] : []), ...blocks].join('\n');
}

/** A cue's text as WebVTT, with a timestamp before each word whose time is known. They must lie inside the cue. */
function wordTimed({ start, end, text, marks = [] }: Cue): string {
  const inside = marks.filter(
    ([, time], index) => time > Math.max(start, marks[index - 1]?.[1] ?? 0) + 0.001 && time < end - 0.001,
  );
  return [[0, start] as const, ...inside]
    .map(([offset, time], index) => {
      const words = text.slice(offset, inside[index]?.[0]);
      const stamp = index > 0 ? `<${toClock(time)}>` : '';
      return stamp + words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    })
    .join('');
}
