import { unreadable } from '@renderhall/ffmpeg';
import type { Cue } from '@renderhall/timeline';
import { decode } from 'html-entities';
import { parseSync, parseTimestamp } from 'subtitle';

const MAX_CUE_CHARACTERS = 5000;
/** Only the tags that the formats define, so that a caption such as "Q&A <live>" stays as typed. */
const STYLING = /<\/?(?:[biuscv]|font|lang|ruby|rt)(?:[ .][^>]*)?>|\{\\[^}]*\}/gi;

export const looksLikeSubtitles = (text: string): boolean => /^\s*WEBVTT|^\s*(?:\d+\s+)?[\d:.,]+ *-->/.test(text);

export function parseSubtitles(name: string, text: string): Cue[] {
  const lines = text
    .trim()
    .split(/\r*\n|\r/)
    .map((line) => line.trim());
  const isVtt = lines[0]?.startsWith('WEBVTT');
  const tidy = lines.join('\n');
  // The parser knows no style or region blocks and no named cues, so WebVTT is cut down to its times and texts.
  const body = isVtt ? (tidy.match(/^.*-->.*(?:\n.+)*/gm) ?? []).join('\n\n') : tidy;
  try {
    return parseSync(body).flatMap((node) => {
      if (node.type !== 'cue') return [];
      const cue = { start: node.data.start / 1000, end: node.data.end / 1000, ...wordsOf(node.data.text, isVtt) };
      if (cue.text.length > MAX_CUE_CHARACTERS) throw new Error(`a cue has over ${MAX_CUE_CHARACTERS} characters`);
      return cue.text && cue.end > cue.start ? [cue] : [];
    });
  } catch (error) {
    throw unreadable(name, `it is not valid ${isVtt ? 'WebVTT' : 'SRT'}: ${(error as Error).message.slice(0, 200)}.`);
  }
}

/** A cue's plain text, and the times that WebVTT gives its words. */
function wordsOf(styled: string, isVtt = false): Pick<Cue, 'text' | 'marks'> {
  const marks: NonNullable<Cue['marks']> = [];
  let text = '';
  for (const [index, part] of styled
    .replaceAll(STYLING, '')
    .split(/<((?:\d+:)?\d\d:\d\d\.\d{3})>/)
    .entries()) {
    if (index % 2 === 1) marks.push([text.length, parseTimestamp(part) / 1000]);
    else text = (text + (isVtt ? decode(part) : part)).trimStart();
  }
  return { text: text.trimEnd(), ...(marks.length > 0 && { marks }) };
}
