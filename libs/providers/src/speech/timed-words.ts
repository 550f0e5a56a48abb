import { wordsOf, type Word } from '@renderhall/timeline';
import type { Heard, Transcript } from './speech-server.js';

/** How far past the word before it a word is looked for, in case the text spells some words another way. */
const REACH = 40;
/** Each word that is not found widens the search, up to this. */
const MOST_REACH = 4000;

const tidy = (text: string) =>
  text
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .toWellFormed();

/** A transcript's words, with their punctuation. If the server timed none, they share out the time of their segment. */
export function timedWords({ text, words, segments }: Transcript, seconds: number): Heard {
  const timed = words?.length ? words : (segments ?? []).flatMap((segment) => segment.words ?? []);
  if (timed.length > 0) return { words: punctuated(timed, `${tidy(text)} `), isEstimated: false };
  const estimated = (segments?.length ? segments : [{ start: 0, end: seconds, text }]).flatMap((segment) => {
    const cue = { ...segment, text: `${tidy(segment.text)} ` };
    return wordsOf(cue).map(({ from, start, end }, index, all) => ({
      start,
      end,
      text: cue.text.slice(from, all[index + 1]?.from),
    }));
  });
  return { words: estimated, isEstimated: estimated.length > 0 };
}

/** OpenAI times bare words, and has the punctuation only in the whole text. Each word takes its own part of that. */
function punctuated(timed: NonNullable<Transcript['words']>, text: string): Word[] {
  if (!text.trim()) return timed.map(({ start, end, word }) => ({ start, end, text: `${tidy(word)} ` }));
  let reached = 0;
  let reach = REACH;
  const found = timed.flatMap(({ start, end, word }) => {
    const bare = tidy(word);
    const skipped = bare ? text.slice(reached, reached + reach + bare.length).indexOf(bare) : -1;
    reach = skipped < 0 ? Math.min(MOST_REACH, reach + bare.length + 1) : REACH;
    if (skipped < 0) return [];
    // An opening quote goes with the word after it.
    const space = text.slice(reached, reached + skipped).lastIndexOf(' ');
    const from = reached + (space < 0 ? skipped : space + 1);
    reached += skipped + bare.length;
    return [{ start, end, from }];
  });
  if (found.length === 0) return punctuated(timed, '');
  return found.map(({ from, ...times }, index) => ({
    ...times,
    text: text.slice(index > 0 ? from : 0, found[index + 1]?.from),
  }));
}
