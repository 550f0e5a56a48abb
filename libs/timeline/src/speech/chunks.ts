import type { Cue, Range, SourceFile } from '../media.js';

/** A part of a source that is transcribed in one request. */
export type Chunk = Range & { kind: 'transcript'; source: string; language?: string };

/** A word with its punctuation and the space after it, in its source's time. */
export type Word = Cue;

/** The grid is the source's own, so that another edit of it needs no new transcript. */
const CHUNK_SECONDS = 120;
/** Neighbours both hear this much on each side of their line, so that no word is heard only in halves. */
const OVERLAP_SECONDS = 4;
/** A longer pause starts a new caption. */
const PAUSE_SECONDS = 0.8;
const SENTENCE_END = /[.!?…。！？؟।]["'”’»)\]]*\s*$/u;

export function chunksOf({ sha256, media }: SourceFile, { from, to }: Range, language?: string): Chunk[] {
  const duration = ('sound' in media && media.sound?.duration) || 0;
  // A remainder that the overlap covers needs no request of its own.
  const last = Math.max(0, Math.ceil((duration - OVERLAP_SECONDS) / CHUNK_SECONDS) - 1);
  const indexAt = (time: number) => Math.min(last, Math.max(0, Math.floor(time / CHUNK_SECONDS)));
  const first = indexAt(from);
  return Array.from({ length: indexAt(to - 0.001) - first + 1 }, (_, offset) => ({
    kind: 'transcript',
    source: sha256,
    from: Math.max(0, (first + offset) * CHUNK_SECONDS - OVERLAP_SECONDS),
    to: Math.min(duration, (first + offset + 1) * CHUNK_SECONDS + OVERLAP_SECONDS),
    language,
  }));
}

export const middleOf = ({ start, end }: Word): number => (start + end) / 2;

/** The words of neighbouring chunks, each once. They change over where the earlier one is furthest from any word. */
export function joinChunks(chunks: (Range & { words: Word[] })[]): Word[] {
  const seams = chunks.slice(0, -1).map(({ to, words }) => {
    const [opens, closes] = [to - OVERLAP_SECONDS * 1.5, to - OVERLAP_SECONDS * 0.5];
    const times = [opens, ...words.map(middleOf).filter((time) => time > opens && time < closes), closes];
    const gaps = times.slice(1).map((end, index) => ({ start: times[index]!, end, text: '' }));
    return middleOf(gaps.reduce((widest, gap) => (gap.end - gap.start > widest.end - widest.start ? gap : widest)));
  });
  return chunks.flatMap(({ words }, index) =>
    words.filter(
      (word) => middleOf(word) >= (seams[index - 1] ?? -Infinity) && middleOf(word) < (seams[index] ?? Infinity),
    ),
  );
}

/** A cue for each sentence or run of speech, which knows when each of its words starts. */
export function cuesOfWords(words: Word[]): Cue[] {
  const cues: Required<Cue>[] = [];
  for (const [index, { start, end, text }] of words.entries()) {
    const [cue, before] = [cues.at(-1), words[index - 1]];
    if (cue && before && start - before.end < PAUSE_SECONDS && !SENTENCE_END.test(before.text)) {
      cue.marks.push([cue.text.length, start]);
      Object.assign(cue, { end, text: cue.text + text });
    } else cues.push({ start, end, text, marks: [] });
  }
  return cues.map((cue, index) => ({
    ...cue,
    end: Math.min(cue.end, cues[index + 1]?.start ?? Infinity),
    text: cue.text.trimEnd(),
  }));
}
