import type { Rate } from '../media.js';
import { toFrames, toSeconds } from '../rate.js';
import type { Clip, Fade, Mix, Span } from '../work.js';
import { endOf, overlapOf } from './spans.js';

/** Long enough to take the click out of a cut, and too short to hear. */
export const DECLICK_SECONDS = 0.004;

export function withFades(clip: Clip, fades: Fade[]): Clip {
  const span = { start: clip.start, frames: clip.length };
  const touching = fades.filter((fade) => overlapOf(span, { start: fade.start, frames: fade.length }));
  return { ...clip, fades: [...clip.fades, ...touching] };
}

/** Scenes that carry on from one another in the same source play as one clip, with no seam. */
export function joinRuns(clips: Clip[], samples: Rate): Clip[] {
  const joined: Clip[] = [];
  const latest = new Map<string, Clip>();
  for (const clip of clips) {
    const last = latest.get(clip.source);
    const carriesOn =
      last?.start === clip.start - (last?.length ?? 0) &&
      (['speed', 'volume', 'ducked'] as const).every((name) => last[name] === clip[name]) &&
      Math.abs(last.from + toSeconds(last.length, samples) * last.speed - clip.from) < 0.001 &&
      !(last.period || clip.period) &&
      !last.fades.some((fade) => fade.type === 'out') &&
      !clip.fades.some((fade) => fade.type === 'in');
    if (carriesOn) Object.assign(last, { length: last.length + clip.length, fades: [...last.fades, ...clip.fades] });
    else latest.set(clip.source, joined[joined.push({ ...clip }) - 1] ?? clip);
  }
  return joined;
}

/** Softens each cut between scenes. The very start and end of the mix are left as the source has them. */
export function declick(clips: Clip[], samples: Rate): Clip[] {
  const last = clips.reduce((most, clip) => Math.max(most, clip.start + clip.length), 0);
  return clips.map((clip) => {
    const length = Math.min(toFrames(DECLICK_SECONDS, samples), Math.floor(clip.length / 2));
    const end = clip.start + clip.length;
    const rise: Fade[] = clip.start > 0 ? [{ type: 'in', start: clip.start, length, shape: 'ramp' }] : [];
    const fall: Fade[] = end < last ? [{ type: 'out', start: end - length, length, shape: 'ramp' }] : [];
    return withFades(
      clip,
      [...rise, ...fall].filter(({ type }) => !clip.fades.some((fade) => fade.type === type)),
    );
  });
}

/** The sound of some frames, for drawing a waveform. It counts from their start, so it moves with its scene. */
export function mixWithin(mix: Mix, frames: Span, rate: Rate): Mix {
  const samples = { num: mix.sampleRate, den: 1 };
  const span = {
    start: toFrames(toSeconds(frames.start, rate), samples),
    frames: toFrames(toSeconds(frames.frames, rate), samples),
  };
  const heard = mix.clips.filter(({ start, length }) => start < endOf(span) && start + length > span.start);
  const clips = heard.flatMap((clip) => {
    const part = overlapOf({ start: clip.start, frames: clip.length }, span) ?? span;
    const skipped = (part.start - clip.start) % (clip.period ?? Infinity);
    const from = clip.from + toSeconds(skipped, samples) * clip.speed;
    const shown = {
      ...clip,
      start: part.start - span.start,
      fades: [],
      volume: clip.ducked ? clip.volume / 4 : clip.volume,
    };
    const head = Math.min(part.frames, (clip.period ?? Infinity) - skipped);
    const tail = { ...shown, start: shown.start + head, length: part.frames - head };
    return [{ ...shown, from, length: head, period: undefined }, ...(tail.length > 0 ? [tail] : [])];
  });
  return { ...mix, length: span.frames, clips };
}
