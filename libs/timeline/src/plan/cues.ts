import type { Cue, Rate, SourceFile } from '../media.js';
import { toSeconds } from '../rate.js';
import type { Narration, Timeline } from '../schema/timeline.js';
import { countBefore } from '../search.js';
import { chunksOf, cuesOfWords, joinChunks, middleOf, type Word } from '../speech/chunks.js';
import type { Budget } from './budget.js';
import { heardIn } from './lengths.js';
import type { Slot } from './schedule.js';
import type { Sources } from './sources.js';
import { endOf } from './spans.js';
import { retimed, split } from './words.js';

/** What is left of a cue when a cut takes nearly all of it would only flash by. */
const SHORTEST_REMNANT_SECONDS = 0.2;
/** About two lines. Subtitle files are taken as they were written. */
const SPOKEN_WORDS = 12;

type Given = { rate: Rate; sources: Sources; budget: Budget };
type Context = Given & { isSpeech: boolean; language?: string };

/** Where a timeline's captions come from. */
export function captionsFrom({ captions = {}, scenes }: Timeline) {
  if (captions.source) return 'source';
  return captions.from ?? (scenes.some((scene) => scene.subtitles) ? 'subtitles' : 'narration');
}

/** The captions in output time, in order. */
export function cuesOf(timeline: Timeline, slots: Slot[], frames: number, given: Given): Cue[] {
  const { rate, sources, budget } = given;
  const { source = '', language, maxWords } = timeline.captions ?? {};
  const from = captionsFrom(timeline);
  const context = { ...given, isSpeech: from === 'speech', language };
  const most = maxWords ?? (from === 'narration' || from === 'speech' ? SPOKEN_WORDS : undefined);
  const end = toSeconds(frames, rate);
  const finished = (cues: Cue[]) =>
    cues.flatMap((cue) => {
      if (cue.start >= end) return [];
      budget.spend('captionCharacters', cue.text.length);
      const parts = most ? split(cue, most) : [cue];
      budget.spend('cues', parts.length);
      return parts.map((part) => ({ ...part, end: Math.min(part.end, end) }));
    });
  const ofScenes = () => slots.flatMap((slot, index) => finished(sceneCues(slot, slots[index + 1], context)));
  const ofNarration = () => [
    ...slots.flatMap((slot) => finished(narrationCues(slot.scene.narration, `${slot.path}.narration`, slot, context))),
    ...finished(narrationCues(timeline.narration, 'narration', { start: 0, frames }, context)),
  ];
  const cues = {
    source: () => finished(sources.get(source, 'captions.source', 'subtitles').media.cues),
    subtitles: ofScenes,
    narration: ofNarration,
    speech: () => [...ofScenes(), ...ofNarration()],
  }[from]();
  return cues.filter((cue) => cue.end > cue.start).sort((a, b) => a.start - b.start);
}

function wordsIn(file: SourceFile, range: { from: number; to: number }, { sources, language }: Context): Word[] {
  return joinChunks(chunksOf(file, range, language).map((chunk) => ({ ...chunk, words: sources.words(chunk) })));
}

function narrationCues(
  narration: Narration | undefined,
  path: string,
  span: Pick<Slot, 'start' | 'frames'>,
  context: Context,
): Cue[] {
  if (!narration) return [];
  const { rate, sources, isSpeech } = context;
  const file = sources.get(narration.source ?? path, path, 'audio', 'video');
  const heard = () => (isSpeech ? cuesOfWords(wordsIn(file, { from: 0, to: file.media.duration }, context)) : []);
  const [opens, closes] = [toSeconds(span.start, rate), toSeconds(endOf(span), rate)];
  return (file.media.lines ?? heard()).map((cue) => retimed(cue, (time) => Math.min(closes, opens + time)));
}

/** Moves a scene's subtitles or speech from source time to output time. Scenes' captions change over mid-transition. */
function sceneCues(slot: Slot, next: Slot | undefined, context: Context): Cue[] {
  const { rate, sources, isSpeech } = context;
  const { subtitles, speed = 1 } = slot.scene;
  const opens = toSeconds(slot.start + slot.overlap / 2, rate);
  const closes = toSeconds(endOf(slot) - (next?.overlap ?? 0) / 2, rate);
  // A time that was cut out maps to the cut.
  const toOutput = (time: number) => {
    const take = slot.takes[countBefore(slot.takes, ({ from }) => from <= time) - 1];
    if (!take) return opens;
    const into = Math.min((time - take.from) / speed, toSeconds(take.frames, rate));
    return Math.min(closes, Math.max(opens, toSeconds(slot.start + take.start, rate) + into));
  };
  const [from, last] = [slot.takes[0]?.from ?? 0, slot.takes.at(-1)];
  const to = Math.min(slot.ranges.at(-1)?.to ?? 0, last ? last.from + toSeconds(last.frames, rate) * speed : 0);

  const heard = isSpeech && heardIn(slot.scene, slot.path, sources);
  if (heard) {
    const words = wordsIn(heard.file, heard.range, context).filter(
      (word) => middleOf(word) >= from && middleOf(word) <= to,
    );
    return cuesOfWords(words.map((word) => retimed(word, toOutput)));
  }
  if (!subtitles) return [];
  const { cues } = sources.get(subtitles, `${slot.path}.subtitles`, 'subtitles').media;
  const played = cues.filter((cue) => cue.end > from && cue.start < to);
  return played.flatMap((cue) => {
    const moved = retimed(cue, toOutput);
    const shortest = Math.min(SHORTEST_REMNANT_SECONDS, (cue.end - cue.start) / speed / 2);
    return moved.end - moved.start >= shortest ? [moved] : [];
  });
}
