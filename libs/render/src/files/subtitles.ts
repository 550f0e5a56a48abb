import { unreadable } from '@renderhall/ffmpeg';
import type { Cue } from '@renderhall/timeline';
import { decode } from 'html-entities';
import { parseSync } from 'subtitle';

const MAX_CUE_CHARACTERS = 5000;
/** Only the tags that the formats define, so that a caption such as "Q&A <live>" stays as typed. */
const STYLING = /<\/?(?:[biuscv]|font|lang|ruby|rt)(?:[ .][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}/gi;

export const looksLikeSubtitles = (text: string): boolean => /^\s*WEBVTT|^\s*(?:\d+\s+)?[\d:.,]+ *-->/.test(text);

export function parseSubtitles(name: string, text: string): Cue[] {
  const lines = text
    .trim()
    .split(/\r*\n|\r/)
    .map((line) => line.trim());
  const isVtt = lines[0]?.startsWith('WEBVTT');
  // The parser knows no header, style or region blocks, and none of them holds a cue.
  const blocks = lines.join('\n').split(/\n{2,}/);
  const body = blocks.filter((block) => !isVtt || block.includes('-->')).join('\n\n');
  try {
    return parseSync(isVtt ? `WEBVTT\n\n${body}` : body).flatMap((node) => {
      if (node.type !== 'cue') return [];
      const unstyled = node.data.text.replaceAll(STYLING, '').trim();
      if (unstyled.length > MAX_CUE_CHARACTERS) throw new Error(`a cue has over ${MAX_CUE_CHARACTERS} characters`);
      const cue = {
        start: node.data.start / 1000,
        end: node.data.end / 1000,
        text: isVtt ? decode(unstyled) : unstyled,
      };
      return cue.text && cue.end > cue.start ? [cue] : [];
    });
  } catch (error) {
    throw unreadable(name, `it is not valid ${isVtt ? 'WebVTT' : 'SRT'}: ${(error as Error).message.slice(0, 200)}.`);
  }
}
