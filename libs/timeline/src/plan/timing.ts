import type { Rate } from '../media.js';
import { toFrames, toSeconds } from '../rate.js';
import type { Span } from '../work.js';
import { ROUNDING_SECONDS } from './lengths.js';
import { refuse, seconds } from './refuse.js';

/** The scene or the timeline that something is timed in. */
export type Parent = { frames: number; rate: Rate; name: 'its scene' | 'the timeline' };
type Timed = { start?: number; duration?: number };

/** The frames that a layer, a sound or a region takes up. It never outlasts its parent. */
export function spanIn({ frames, rate, name }: Parent, { start = 0, duration }: Timed, path: string): Span {
  const length = toSeconds(frames, rate);
  if (start >= length)
    refuse(`${path}.start is ${seconds(start)}, but ${name} lasts ${seconds(length)}. Make it earlier.`);
  const first = Math.min(frames - 1, toFrames(start, rate));
  const end = duration === undefined ? frames : Math.min(frames, toFrames(start + duration, rate));
  return { start: first, frames: Math.max(1, end - first) };
}

/** As `spanIn`, for something that plays a source: unless it loops, it ends when the source does. */
export function playedSpanIn(
  parent: Parent,
  item: Timed & { from?: number; loop?: boolean },
  source: { name: string; duration: number },
  path: string,
): Span {
  const { from = 0, duration, loop } = item;
  const isLong = `but ${source.name} is ${seconds(source.duration)} long`;
  if (from >= source.duration) refuse(`${path}.from is ${seconds(from)}, ${isLong}.`);
  const rest = source.duration - from;
  if (!loop && duration !== undefined && duration > rest + ROUNDING_SECONDS) {
    refuse(
      `${path}.duration is ${seconds(duration)}, ${isLong}, which leaves ${seconds(rest)}. Shorten it, or set loop.`,
    );
  }
  return spanIn(parent, { start: item.start, duration: duration ?? (loop ? undefined : rest) }, path);
}

/** Cuts a span into pieces of at most `period`. */
export function repeats({ start, frames }: Span, period: number): Span[] {
  return Array.from({ length: Math.ceil(frames / period) }, (_, index) => ({
    start: start + index * period,
    frames: Math.min(period, frames - index * period),
  }));
}
