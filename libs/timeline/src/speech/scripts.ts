import { MOST, type Limits } from '../limits.js';
import type { Cue, SourceFile } from '../media.js';
import { transitionSeconds } from '../plan/lengths.js';
import { refuse, refuseOverLimit } from '../plan/refuse.js';
import type { Sources } from '../plan/sources.js';
import type { EditRequest } from '../schema/requests.js';
import type { Narration } from '../schema/timeline.js';
import { linesOfMarkdown } from './markdown.js';
import { endingIn, linesOf, type Line } from './sentences.js';

/** Text to be read aloud. Once it has been, the planner finds the recording among its sources as `id`. */
export type Script = { id: string; path: string; voice?: string; lines: Line[]; source?: string };

/** Every voice is kept as mono at this rate. */
export const SPEECH_RATE = 24_000;
/** A usual pace, for lengths that are needed before the voicing. */
const CHARACTERS_A_SECOND = 15;
/** As long as a default transition, so that two scenes' voices never overlap. */
const CLOSING_PAUSE_SECONDS = 0.5;

/** All that a request needs voiced. A `speak` whose source is not known yet has none. */
export function scriptsOf(job: EditRequest, sources: Sources, limits: Limits): Script[] {
  const scripts = scriptsIn(job, sources, limits);
  const count = scripts.reduce((sum, { lines }) => sum + lines.length, 0);
  if (count <= MOST.sentences) return scripts;
  return refuseOverLimit(`There are ${count} sentences to speak, and the limit is ${MOST.sentences}. Do it in parts.`);
}

function scriptsIn({ tool, request }: EditRequest, sources: Sources, limits: Limits): Script[] {
  if (tool === 'speak') {
    const { text, source, voice } = request;
    const file = source === undefined ? undefined : sources.find(source);
    if (source !== undefined && !file) return [];
    const [path, markdown] = source === undefined ? ['text', text ?? ''] : ['source', sources.text(source, 'source')];
    checkLength(markdown.length, limits);
    const lines = linesOfMarkdown(markdown, path);
    const chapters = lines.filter(({ chapter }) => chapter).length;
    if (chapters > limits.scenes)
      refuseOverLimit(`${path} has ${chapters} headings, and the limit is ${limits.scenes}.`);
    return [speakable({ id: 'narration', path, voice, lines, source: file?.sha256 }, CLOSING_PAUSE_SECONDS)];
  }
  if (tool !== 'render') return [];
  const { scenes, narration } = request.timeline;
  checkLength(
    [...scenes, { narration }].reduce((sum, each) => sum + (each.narration?.text?.length ?? 0), 0),
    limits,
  );
  const scriptOf = ({ text, voice }: Narration = {}, id: string, overlap = 0) =>
    text === undefined
      ? []
      : [speakable({ id, path: id, voice, lines: linesOf(text) }, Math.max(CLOSING_PAUSE_SECONDS, overlap))];
  return [
    ...scenes.flatMap((scene, index) =>
      scriptOf(scene.narration, `scenes[${index}].narration`, transitionSeconds(scenes[index + 1] ?? {})),
    ),
    ...scriptOf(narration, 'narration'),
  ];
}

function checkLength(characters: number, { speechCharacters }: Limits): void {
  if (characters <= speechCharacters) return;
  refuseOverLimit(`There are ${characters} characters to speak, and the limit is ${speechCharacters}. Do it in parts.`);
}

function speakable(script: Script, closingPause: number): Script {
  if (script.lines.length === 0) refuse(`${script.path} has no words to speak.`);
  return { ...script, lines: endingIn(script.lines, closingPause) };
}

export const estimatedSeconds = ({ text }: Pick<Line, 'text'>): number => text.length / CHARACTERS_A_SECOND;
/** Rough CPU seconds, as a draft voice takes. */
export const voicingCost = (line: Pick<Line, 'text'>): number => 0.03 + estimatedSeconds(line) * 0.012;
export const toSamples = (seconds: number): number => Math.round(seconds * SPEECH_RATE);

/** A script as a source, given the samples that each of its lines lasts. */
export function recordingOf({ lines }: Script, sha256: string, lengths: number[]): SourceFile<'audio'> {
  let clock = 0;
  const cues = lines.map(({ text, pause, chapter }, index): Cue & Pick<Line, 'chapter'> => {
    const [start, end] = [clock, clock + (lengths[index] ?? 0)];
    clock = end + toSamples(pause);
    return { start: start / SPEECH_RATE, end: end / SPEECH_RATE, text, chapter };
  });
  return { sha256, ...voicedSound(clock, cues) };
}

export function voicedSound(samples: number, lines?: Cue[]): Omit<SourceFile<'audio'>, 'sha256'> {
  const duration = samples / SPEECH_RATE;
  const sound = { streams: [0], channels: 1, sampleRate: SPEECH_RATE, duration };
  return { name: 'the voiced text', media: { kind: 'audio', origin: 0, duration, sound, lines } };
}
