import type { Rate, Size } from '../media.js';
import { perSecond, toFrames, toSeconds } from '../rate.js';
import { FORMATS } from '../schema/output.js';
import type { Copy, PictureEncoding, Segment } from '../work.js';
import { copiesOf } from './copies.js';
import { frameCost } from './cost.js';
import type { Edit } from './edit.js';
import type { Target } from './outputs.js';
import { refuse, seconds } from './refuse.js';
import { segmentOf } from './segments.js';
import { endOf } from './spans.js';
import { stretchesOf } from './stretches.js';

/** CPU seconds that a segment aims to stay under: short enough to share out, long enough to compress well. */
const SEGMENT_COST = 16;
const GRID_SECONDS = [16, 8, 4, 2, 1];
const LADDER_KEYFRAME_SECONDS = 2;

export type Track = Size & { segments: (Segment | Copy)[] };

function encodingOf({ format, quality }: Target, rate: Rate): PictureEncoding {
  const keyframeEvery = format === 'hls' ? toFrames(LADDER_KEYFRAME_SECONDS, rate) : undefined;
  return { codec: FORMATS[format].picture ?? 'h264', quality, keyframeEvery };
}

/** The grid comes in a few sizes only, so that requests that differ a little still share segments. */
export function gridFrames(targets: Target[], rate: Rate): number {
  const costs = targets.flatMap((target) => target.sizes.map((size) => frameCost(size, encodingOf(target, rate))));
  const costPerSecond = Math.max(...costs) * perSecond(rate);
  const length = GRID_SECONDS.find((each) => each * costPerSecond <= SEGMENT_COST) ?? 1;
  return length * Math.max(1, Math.round(perSecond(rate)));
}

export function trackOf(target: Target, size: Size, grid: number, edit: Edit, copying: boolean): Track {
  const frame = { ...size, canvas: edit.canvas };
  const copies = copying && target.format === 'mp4' ? copiesOf(edit, size, target.quality) : undefined;
  const encoding = { ...encodingOf(target, edit.rate), ...(copies && { besideCopies: true }) };
  edit.budget.spend('segments', copies?.length ?? 0);
  const stretches = stretchesOf(edit, grid, copies ?? []);
  if (target.format !== 'jpg') {
    const encoded = stretches.map((each) => ({ ...segmentOf(each, edit, frame, encoding), start: each.start }));
    const pieces = [...encoded, ...(copies ?? [])].sort((a, b) => a.start - b.start);
    return { ...size, segments: pieces.map(({ start: _, ...piece }) => piece) };
  }
  const { at = 0, path } = target;
  const duration = toSeconds(edit.frames, edit.rate);
  const wanted = Math.min(edit.frames - 1, toFrames(at, edit.rate));
  const stretch = stretches.find((each) => endOf(each) > wanted);
  if (!stretch || at > duration) refuse(`${path}.at is ${seconds(at)}, but the output lasts ${seconds(duration)}.`);
  // A transition cannot be entered halfway.
  const part = stretch.transition ? stretch : { ...stretch, start: wanted, frames: 1 };
  return { ...size, segments: [segmentOf(part, edit, frame, { ...encoding, pick: wanted - part.start })] };
}
