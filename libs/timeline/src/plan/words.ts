import type { Cue } from '../media.js';

const WORDS = new Intl.Segmenter('und', { granularity: 'word' });
const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

/** A cue's words, as string offsets and times. Between the cue's marks, each gets a share of the time by its length. */
export function wordsOf({ start, end, text, marks = [] }: Cue) {
  const offsets: number[] = [];
  for (const { segment, index } of WORDS.segment(text)) {
    if (/\S/.test(segment) && (/^\s?$/.test(text[index - 1] ?? '') || UNSPACED.test(segment))) offsets.push(index);
  }
  const known: typeof marks = [[0, start], ...marks, [text.length, end]];
  let [next, latest] = [1, start];
  const times = offsets.map((offset) => {
    while (next < known.length - 1 && known[next]![0] <= offset) next++;
    const [[from, opens], [to, closes]] = [known[next - 1]!, known[next]!];
    return (latest = Math.min(end, Math.max(latest, opens + ((closes - opens) * (offset - from)) / (to - from))));
  });
  return offsets.map((from, index) => ({
    from,
    to: from + text.slice(from, offsets[index + 1]).trimEnd().length,
    start: times[index]!,
    end: times[index + 1] ?? end,
  }));
}

/** Parts of equal length, so that none is a lone word. */
export function split(cue: Cue, maxWords: number): Cue[] {
  const words = wordsOf(cue);
  const parts = Math.ceil(words.length / maxWords);
  return Array.from({ length: parts }, (_, part) => {
    const own = words.slice(Math.ceil((part * words.length) / parts), Math.ceil(((part + 1) * words.length) / parts));
    const [first, last] = [own[0]!, own.at(-1)!];
    const marks = own.slice(1).map(({ from, start }): [number, number] => [from - first.from, start]);
    return {
      start: first.start,
      end: last.end,
      text: cue.text.slice(first.from, last.to),
      ...(cue.marks && { marks }),
    };
  });
}

/** The cue with each of its times changed. */
export function retimed({ start, end, text, marks }: Cue, change: (time: number) => number): Cue {
  const moved = marks?.map(([offset, time]): [number, number] => [offset, change(time)]);
  return { start: change(start), end: change(end), text, ...(moved && { marks: moved }) };
}
