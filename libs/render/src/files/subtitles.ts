import { overLimit, unreadable } from '@renderhall/ffmpeg';
import { MOST, type Cue } from '@renderhall/timeline';
import { decode } from 'html-entities';
import { parseTimestamp } from 'subtitle';

// The library reads only the times. Its parser takes a line that starts with "NOTE" for a comment even inside a cue,
// and a line of times that is spaced another way for text.

/** Only the tags that the formats define, so that a caption such as "Q&A <live>" stays as typed. */
const STYLING = /<\/?(?:[biuscv]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|\{\\[^{}]*\}/gi;
const WORD_TIME = /<((?:\d{1,4}:)?\d\d:\d\d\.\d{3})>/;
/** Anything that is meant as a cue's times, so that a mistake in them is not shown as a caption. */
const TIMES = /^(-?\d+:\d+[:.,][\d:.,]+)\s*-{1,2}\s?>\s*(\S*)/;
const TIME = /^((?:\d{1,4}:)?\d\d?:\d\d?)(?:[.,:](\d{1,3}))?$/;

export const looksLikeSubtitles = (text: string): boolean =>
  /^\s*WEBVTT/.test(text) || TIMES.test(text.replace(/^\s*(?:\d+\s+)?/, ''));

export function parseSubtitles(name: string, text: string): Cue[] {
  const isVtt = text.trimStart().startsWith('WEBVTT');
  const lines = text.split(/\r\r\n|\r\n?|\n/);
  const starts = [...lines.keys()].filter((index) => TIMES.test(lines[index]!.trimStart()));
  if (starts.length > MOST.cues) throw overLimit(name, `has ${starts.length} cues`, MOST.cues);

  return starts.flatMap((at, index) => {
    const [, ...times] = TIMES.exec(lines[at]!.trimStart()) ?? [];
    const [start, end] = times.map(secondsOf);
    if (start === undefined || end === undefined) {
      const given = JSON.stringify(lines[at]?.slice(0, 80).toWellFormed());
      throw unreadable(name, `line ${at + 1} is ${given}. Write times as 00:01:02${isVtt ? '.' : ','}500.`);
    }
    const styled = textOf(lines.slice(at + 1, starts[index + 1]), isVtt, index === starts.length - 1);
    const cue = { start, end, ...wordsOf(styled, isVtt) };
    if (cue.text.length > MOST.cueCharacters) {
      throw overLimit(name, `has a cue of ${cue.text.length} characters at line ${at + 1}`, MOST.cueCharacters);
    }
    return cue.text && end > start ? [cue] : [];
  });
}

function secondsOf(time: string): number | undefined {
  const [, whole, fraction = ''] = TIME.exec(time) ?? [];
  return whole ? parseTimestamp(`${whole}.${fraction.padEnd(3, '0')}`) / 1000 : undefined;
}

/** Of the lines up to the next cue's times. WebVTT's text ends at a blank one, and SRT's at the next cue's number. */
function textOf(lines: string[], isVtt: boolean, isLast: boolean): string {
  // YouTube starts a cue with a line of one space.
  const text = lines
    .slice(lines[0] === ' ' ? 1 : 0)
    .map((line) => `\n${line.trim()}`)
    .join('');
  const own = isLast ? text : text.replace(/\n\d+$|\n\n\d+\n+$/, '');
  return isVtt ? (own.split('\n\n', 1)[0] ?? '') : own;
}

/** A cue's plain text, and the times that WebVTT gives its words. A blank line would end it in the files that we write. */
function wordsOf(styled: string, isVtt: boolean): Pick<Cue, 'text' | 'marks'> {
  const marks: NonNullable<Cue['marks']> = [];
  let [text, isLineStart] = ['', true];
  for (const [index, part] of styled.replaceAll(STYLING, '').split(WORD_TIME).entries()) {
    if (index % 2 === 1) marks.push([text.length, parseTimestamp(part) / 1000]);
    else {
      const words = (isVtt ? decode(part) : part).replaceAll(/[\r\n]\s*/g, '\n').toWellFormed();
      text += isLineStart ? words.trimStart() : words;
      isLineStart = words.endsWith('\n') || (isLineStart && !words.trim());
    }
  }
  text = text.trimEnd();
  const inText = marks.filter(([offset], index) => offset < text.length && offset !== marks[index + 1]?.[0]);
  return { text, ...(inText.length > 0 && { marks: inText }) };
}
