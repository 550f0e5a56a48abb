import { MOST } from '../limits.js';
import type { Cue, Rate } from '../media.js';
import { toFrames } from '../rate.js';
import type { Captions } from '../schema/timeline.js';
import { toHex } from '../schema/values.js';
import type { Budget } from './budget.js';
import { fadesOf, type Showing } from './layers.js';
import { refuseOverLimit, seconds } from './refuse.js';
import { wordsOf } from './words.js';

/** A highlighted caption is drawn as one picture with a row for each word, and pictures have a greatest height. */
const WORDS_A_CARD = 12;

/** Captions as text layers, so that titles and captions are drawn by the same code. */
export function captionShowings(captions: Captions, cues: Cue[], rate: Rate): Showing[] {
  const { from: _from, source: _source, language: _language, maxWords: _maxWords, burn: _burn, ...rest } = captions;
  const { highlightColor, ...looks } = rest;
  const spanOf = ({ start, end }: Pick<Cue, 'start' | 'end'>) => ({
    start: toFrames(start, rate),
    frames: toFrames(end, rate) - toFrames(start, rate),
  });
  return cues
    .flatMap((cue): Showing[] => {
      const layer = { style: 'caption', ...looks, text: cue.text } as const;
      const showing = { ...spanOf(cue), layer, path: 'captions', ...fadesOf(layer, spanOf(cue), { rate }) };
      if (!highlightColor) return [showing];
      return [...Map.groupBy(wordsOf(cue), (_, index) => Math.floor(index / WORDS_A_CARD)).values()].map((words) => ({
        ...showing,
        ...spanOf({ start: words[0]!.start, end: words.at(-1)!.end }),
        highlight: { color: toHex(highlightColor), words: words.map(({ from, to }) => ({ from, to })) },
        steps: words.map(({ start }) => toFrames(start, rate)),
      }));
    })
    .filter((showing) => showing.frames > 0);
}

/** Cues that overlap become one, a line each. Cards would cover one another, and MP4 can hold only one at a time. */
export function stacked(cues: Cue[], budget: Budget): Cue[] {
  const times = [...new Set(cues.flatMap((cue) => [cue.start, cue.end]))].sort((a, b) => a - b);
  const starting = Map.groupBy(cues, (cue) => cue.start);
  let showing: Cue[] = [];
  return times.flatMap((start, index) => {
    showing = [...showing.filter((cue) => cue.end > start), ...(starting.get(start) ?? [])];
    const text = showing.map((cue) => cue.text).join('\n');
    if (text.length > MOST.cueCharacters) {
      const over = `over the limit of ${MOST.cueCharacters} characters`;
      refuseOverLimit(
        `The ${showing.length} captions at ${seconds(start)} are together ${over}. Check their end times.`,
      );
    }
    if (showing.length > 1) budget.spend('captionCharacters', text.length);
    return text ? [{ start, end: times[index + 1] ?? start, text, marks: showing[0]?.marks }] : [];
  });
}
