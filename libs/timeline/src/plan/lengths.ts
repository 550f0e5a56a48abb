import type { Range, SourceFile } from '../media.js';
import type { Scene, Timeline } from '../schema/timeline.js';
import type { SilenceSearch } from '../work.js';
import { field, refuse, seconds } from './refuse.js';
import type { Sources } from './sources.js';

const DEFAULT_SECONDS = 4;
const DEFAULT_TRANSITION_SECONDS = 0.5;
/** Players and probes disagree on a file's length by a frame or an audio packet. */
export const ROUNDING_SECONDS = 0.1;

/** A scene's source and the parts of it that play, before the scene's length is settled. */
export type Material = {
  scene: Scene;
  path: string;
  file?: SourceFile<'video' | 'audio' | 'still'>;
  /** In source time. None for a still or a card. */
  ranges: Range[];
  /** How long those ranges play for. */
  available?: number;
  /** The length that the scene itself asks for: by `duration`, `to` or its narration. */
  own?: number;
};

export const transitionSeconds = (scene: Scene): number =>
  scene.transition ? (scene.transition.duration ?? DEFAULT_TRANSITION_SECONDS) : 0;

/** The part of a timed source that a scene may draw on. With no picture to make, a video lasts as long as its sound. */
export function trimOf(scene: Scene, path: string, file: SourceFile<'video' | 'audio'>, withPicture: boolean): Range {
  const { from = 0, to, duration, speed = 1 } = scene;
  const { name, media } = file;
  const isLong = `but ${name} is ${seconds(media.duration)} long`;
  const end = media.kind === 'video' && withPicture ? media.picture.duration : media.duration;
  if (from >= media.duration) refuse(`${field(path, 'from')} is ${seconds(from)}, ${isLong}.`);
  if (to !== undefined && to > media.duration + ROUNDING_SECONDS) {
    refuse(`${field(path, 'to')} is ${seconds(to)}, ${isLong}. Leave it out to play to the end.`);
  }
  if (duration !== undefined && from + duration * speed > media.duration + ROUNDING_SECONDS) {
    const most = seconds((media.duration - from) / speed);
    refuse(`${field(path, 'duration')} is ${seconds(duration)}, ${isLong}, which leaves this scene ${most} at most.`);
  }
  return { from, to: to ?? (duration === undefined && from < end ? end : media.duration) };
}

export function silenceSearchOf(file: SourceFile<'video' | 'audio'>, trim: Range, path: string): SilenceSearch {
  if (!file.media.sound) refuse(`${path}.removeSilence needs sound, but ${file.name} has none.`);
  return { kind: 'silences', source: file.sha256, ...trim };
}

/** The part of a scene's source whose speech is captioned. Subtitles that the scene has are used instead. */
export function heardIn(scene: Scene, path: string, sources: Sources): { file: SourceFile; range: Range } | undefined {
  const { source, volume = 1, subtitles, duration = Infinity, speed = 1, removeSilence } = scene;
  const file = source === undefined ? undefined : sources.get(source, field(path, 'source'), 'video', 'audio', 'still');
  if (!file || file.media.kind === 'still' || !file.media.sound || volume === 0 || subtitles) return undefined;
  const { from, to } = trimOf(scene, path, { ...file, media: file.media }, false);
  return { file, range: { from, to: removeSilence ? to : Math.min(to, from + duration * speed) } };
}

export function materialOf(scene: Scene, path: string, sources: Sources, withPicture: boolean): Material {
  const narration = scene.narration && sources.narration(scene.narration, `${path}.narration`).duration;
  const own = scene.duration ?? narration;
  if (!scene.source) return { scene, path, ranges: [], own };
  const file = sources.get(scene.source, field(path, 'source'), 'video', 'still', 'audio');
  if (file.media.kind === 'still') {
    const stray = (['from', 'to', 'speed', 'removeSilence', 'subtitles'] as const).find((name) => scene[name]);
    if (stray) refuse(`${field(path, stray)} is for video or sound, but ${file.name} is a still. Use duration.`);
    return { scene, path, file, ranges: [], own };
  }
  const timed = { ...file, media: file.media };
  const trim = trimOf(scene, path, timed, withPicture);
  const ranges = scene.removeSilence
    ? without(trim, sources.silences(silenceSearchOf(timed, trim, path)) ?? [])
    : [trim];
  if (ranges.length === 0) refuse(`${path}.removeSilence leaves nothing: this part of ${file.name} is silent.`);
  const available = ranges.reduce((sum, range) => sum + range.to - range.from, 0) / (scene.speed ?? 1);
  if (scene.removeSilence && (scene.duration ?? 0) > available + ROUNDING_SECONDS) {
    refuse(
      `${path}.duration is more than the ${seconds(available)} that removeSilence leaves. Use to, or leave it out.`,
    );
  }
  return { scene, path, file, ranges, available, own: scene.to === undefined ? own : available };
}

function without({ from, to }: Range, gaps: Range[]): Range[] {
  const starts = [from, ...gaps.map((gap) => gap.to)];
  return starts
    .map((start, index) => ({ from: start, to: gaps[index]?.from ?? to }))
    .filter((r) => r.to - r.from > 0.01);
}

/** Each scene's length in seconds. */
export function lengthsOf(timeline: Timeline, materials: Material[], sources: Sources): number[] {
  const lengths = materials.map(({ own, available }) => own ?? available ?? DEFAULT_SECONDS);
  if (!timeline.narration) return lengths;
  const overlaps = timeline.scenes.slice(1).reduce((sum, scene) => sum + transitionSeconds(scene), 0);
  const narration = sources.narration(timeline.narration, 'narration');
  let left = materials.reduce((rest, { own }) => rest - (own ?? 0), narration.duration + overlaps);
  const sharers = materials
    .flatMap(({ own, available = Infinity }, index) => (own === undefined ? [{ index, available }] : []))
    .sort((a, b) => a.available - b.available || 0);
  if (left <= 0) return lengths;
  // Footage too short for its share passes the rest on. Frames are held only when all of it together is too short.
  const held = Math.max(0, sharers.reduce((rest, { available }) => rest - available, left) / sharers.length);
  sharers.forEach(({ index, available }, rank) => {
    const length = held > 0 ? available + held : Math.min(available, left / (sharers.length - rank));
    lengths[index] = length;
    left -= length;
  });
  return lengths;
}
