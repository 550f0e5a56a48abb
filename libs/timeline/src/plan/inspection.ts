import type { Limits } from '../limits.js';
import type { Range } from '../media.js';
import { perSecond, roundTo, toClock, toFrames, toSeconds } from '../rate.js';
import type { InspectRequest } from '../schema/requests.js';
import type { Segment } from '../work.js';
import { shrunk } from './geometry.js';
import { trimOf } from './lengths.js';
import { posterOf } from './plan.js';
import { refuse, refuseOverLimit, seconds } from './refuse.js';
import type { Sources } from './sources.js';

const SHEET_FRAMES = 12;
/** About what a model's vision takes in without shrinking it. */
const IMAGE_PIXELS = 1536;
const SINGLE_FRAME_PIXELS = 1280;

export type Inspection = {
  source: string;
  /** The part to measure. Asking for particular frames measures nothing, so that a look is quick. */
  range?: Range;
  frames: { time?: number; segment: Segment }[];
  /** Set when the frames go on one sheet. */
  columns?: number;
};

export function planInspection({ source, from, to, at }: InspectRequest, sources: Sources, limits: Limits): Inspection {
  const file = sources.get(source, 'source', 'video', 'audio', 'still');
  const { media, sha256, name } = file;
  if (media.kind === 'still') {
    const segment = posterOf({ source }, shrunk(media.picture, SINGLE_FRAME_PIXELS), sources, limits);
    return { source: sha256, frames: [{ segment }] };
  }
  const range = trimOf({ from, to }, '', { ...file, media }, false);
  if (!at && range.to - range.from > limits.outputSeconds) {
    const length = seconds(range.to - range.from);
    refuseOverLimit(
      `There are ${length} of ${name} to measure, and the limit is ${limits.outputSeconds} s. Give from and to.`,
    );
  }
  if (media.kind === 'audio') {
    if (at) refuse(`at needs a picture, but ${name} is only sound. Remove it.`);
    return { source: sha256, range, frames: [] };
  }

  const { picture } = media;
  const late = at?.findIndex((time) => time > media.duration) ?? -1;
  if (late >= 0) refuse(`at[${late}] is ${seconds(at?.[late] ?? 0)}, but ${name} is ${seconds(media.duration)} long.`);
  const columns = picture.height > picture.width ? 6 : picture.width > picture.height * 1.5 ? 3 : 4;
  const size = at
    ? shrunk(picture, SINGLE_FRAME_PIXELS)
    : shrunk(picture, (IMAGE_PIXELS / columns) * Math.max(1, picture.height / picture.width));
  const spread = Array.from(
    { length: SHEET_FRAMES },
    (_, index) => range.from + ((range.to - range.from) * (index + 0.5)) / SHEET_FRAMES,
  );
  const last = Math.max(0, toFrames(picture.duration, picture.rate) - 1);
  const times = (at ?? spread).map((time) => toSeconds(Math.min(last, toFrames(time, picture.rate)), picture.rate));
  const frames = (at ? times : [...new Set(times)]).map((time) => {
    const fontSize = Math.max(12, Math.round(Math.max(size.width, size.height) / (at ? 50 : 24)));
    const layers = [{ text: stamp(time), style: 'caption', x: 0, y: 0, fontSize } as const];
    const scene = { source, from: time, duration: 1.001 / perSecond(picture.rate), layers };
    return { time, segment: posterOf(scene, size, sources, limits) };
  });
  return { source: sha256, frames, ...(!at && { range, columns }) };
}

/** As a time that the tools accept. */
function stamp(time: number): string {
  return toClock(roundTo(time, 2)).replace(/^(00:)?0?|0$/g, '');
}
