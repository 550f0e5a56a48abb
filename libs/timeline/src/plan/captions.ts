import type { Cue, Rate } from '../media.js';
import { toFrames, toSeconds } from '../rate.js';
import type { Captions } from '../schema/timeline.js';
import { toHex } from '../schema/values.js';
import { fadesOf, type Showing } from './layers.js';
import { endOf, type Slot } from './schedule.js';
import type { Sources } from './sources.js';

/** What is left of a cue when a cut takes nearly all of it would only flash by. */
const SHORTEST_REMNANT_SECONDS = 0.2;

/** The captions in output time, in order. */
export function cuesOf(captions: Captions, slots: Slot[], frames: number, rate: Rate, sources: Sources): Cue[] {
  const duration = toSeconds(frames, rate);
  const cues = captions.source
    ? sources.get(captions.source, 'captions.source', 'subtitles').media.cues
    : slots.flatMap((slot, index) => sceneCues(slot, slots[index + 1], rate, sources));
  return cues
    .flatMap((cue) => (captions.maxWords ? split(cue, captions.maxWords) : [cue]))
    .map((cue) => ({ ...cue, end: Math.min(cue.end, duration) }))
    .filter((cue) => cue.end > cue.start)
    .sort((a, b) => a.start - b.start);
}

/** Moves a scene's subtitles from source time to output time. Two scenes' captions change over mid-transition. */
function sceneCues(slot: Slot, next: Slot | undefined, rate: Rate, sources: Sources): Cue[] {
  const { subtitles, speed = 1 } = slot.scene;
  if (!subtitles) return [];
  const opens = toSeconds(slot.start + slot.overlap / 2, rate);
  const closes = toSeconds(endOf(slot) - (next?.overlap ?? 0) / 2, rate);
  // A time that was cut out maps to the cut.
  const toOutput = (time: number) => {
    const take = slot.takes.findLast(({ from }) => from <= time);
    if (!take) return opens;
    const into = Math.min((time - take.from) / speed, toSeconds(take.frames, rate));
    return Math.min(closes, Math.max(opens, toSeconds(slot.start + take.start, rate) + into));
  };
  const from = slot.takes[0]?.from ?? 0;
  const to = slot.ranges.at(-1)?.to ?? 0;
  return sources.get(subtitles, `${slot.path}.subtitles`, 'subtitles').media.cues.flatMap((cue) => {
    if (cue.end <= from || cue.start >= to) return [];
    const [start, end] = [toOutput(cue.start), toOutput(cue.end)];
    const shortest = Math.min(SHORTEST_REMNANT_SECONDS, (cue.end - cue.start) / speed / 2);
    return end - start >= shortest ? [{ start, end, text: cue.text }] : [];
  });
}

const WORDS = new Intl.Segmenter('und', { granularity: 'word' });
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** A cue's words as string offsets. Subtitle files time no words, so each gets a share of the cue by its length. */
function wordsOf({ start, end, text }: Cue) {
  const offsets = [...WORDS.segment(text)]
    .filter(
      ({ segment, index }) => /\S/.test(segment) && (/^\s?$/.test(text[index - 1] ?? '') || UNSPACED.test(segment)),
    )
    .map(({ index }) => index);
  const timeAt = (offset: number) => start + ((end - start) * offset) / text.length;
  return offsets.map((from, index) => {
    const next = offsets[index + 1] ?? text.length;
    return { from, to: from + text.slice(from, next).trimEnd().length, start: timeAt(from), end: timeAt(next) };
  });
}

/** Parts of equal length, so that none is a lone word. */
function split(cue: Cue, maxWords: number): Cue[] {
  const words = wordsOf(cue);
  const parts = Math.ceil(words.length / maxWords);
  return Array.from({ length: parts }, (_, part) => {
    const first = words[Math.ceil((part * words.length) / parts)];
    const last = words[Math.ceil(((part + 1) * words.length) / parts) - 1];
    return { start: first?.start ?? cue.start, end: last?.end ?? cue.end, text: cue.text.slice(first?.from, last?.to) };
  });
}

/** Captions as text layers, so that titles and captions are drawn by the same code. */
export function captionShowings(captions: Captions, cues: Cue[], rate: Rate): Showing[] {
  const { from: _from, source: _source, maxWords: _maxWords, burn: _burn, highlightColor, ...looks } = captions;
  const spanOf = ({ start, end }: Omit<Cue, 'text'>) => ({
    start: toFrames(start, rate),
    frames: toFrames(end, rate) - toFrames(start, rate),
  });
  return stacked(cues)
    .flatMap((cue): Showing[] => {
      const layer = { style: 'caption', ...looks, text: cue.text } as const;
      const showing = { ...spanOf(cue), layer, path: 'captions', ...fadesOf(layer, spanOf(cue), { rate }) };
      if (!highlightColor) return [showing];
      const color = toHex(highlightColor);
      return wordsOf(cue).map(({ from, to, ...word }) => ({
        ...showing,
        ...spanOf(word),
        highlight: { from, to, color },
      }));
    })
    .filter((showing) => showing.frames > 0);
}

/** Cues that overlap share one card, a line each, instead of covering one another. */
function stacked(cues: Cue[]): Cue[] {
  const times = [...new Set(cues.flatMap((cue) => [cue.start, cue.end]))].sort((a, b) => a - b);
  const starting = Map.groupBy(cues, (cue) => cue.start);
  let showing: Cue[] = [];
  return times.flatMap((start, index) => {
    showing = [...showing.filter((cue) => cue.end > start), ...(starting.get(start) ?? [])];
    const text = showing.map((cue) => cue.text).join('\n');
    return text ? [{ start, end: times[index + 1] ?? start, text }] : [];
  });
}
