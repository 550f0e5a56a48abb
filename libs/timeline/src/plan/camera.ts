import type { Rate } from '../media.js';
import { roundTo, toFrames } from '../rate.js';
import type { Scene } from '../schema/timeline.js';
import type { Box, Camera, Span, View } from '../work.js';
import { endOf } from './spans.js';

const FULL: View = { x: 0, y: 0, size: 1 };
const CLOSE = 1 / 1.2;
const SLACK = 1 - CLOSE;
const NEAR: View = { x: SLACK / 2, y: SLACK / 2, size: CLOSE };
const GLIDE_SECONDS = 0.8;

/** A pan is named for the way the view travels, as a camera's is. */
const MOTIONS: Record<NonNullable<Scene['motion']>, [View, View]> = {
  'zoom-in': [FULL, NEAR],
  'zoom-out': [NEAR, FULL],
  'pan-left': [
    { ...NEAR, x: SLACK },
    { ...NEAR, x: 0 },
  ],
  'pan-right': [
    { ...NEAR, x: 0 },
    { ...NEAR, x: SLACK },
  ],
};

export function motionCamera(motion: NonNullable<Scene['motion']>, frames: number): Camera {
  const [from, to] = MOTIONS[motion];
  return {
    keys: [
      { frame: 0, view: from },
      { frame: Math.max(1, frames - 1), view: to },
    ],
    eased: false,
  };
}

/** When a zoom glides in, arrives, leaves and is gone. One that lasts to the end of its scene never leaves. */
export function zoomFrames(zoom: Span, sceneFrames: number, rate: Rate): number[] {
  const glide = Math.min(toFrames(GLIDE_SECONDS, rate), Math.floor(zoom.frames / 2));
  const arriving = [zoom.start, zoom.start + glide];
  return endOf(zoom) < sceneFrames ? [...arriving, endOf(zoom) - glide, endOf(zoom)] : arriving;
}

/** `shown` is the part of the source that fills the picture. */
export function zoomCamera(zooms: (Span & { box: Box })[], shown: Box, sceneFrames: number, rate: Rate): Camera {
  const keys = zooms.flatMap((zoom) => {
    const view = viewOf(zoom.box, shown);
    return zoomFrames(zoom, sceneFrames, rate).map((frame, index) => ({ frame, view: index % 3 === 0 ? FULL : view }));
  });
  return { keys, eased: true };
}

/** The smallest view that holds the box, enlarging eight times at most. */
function viewOf(box: Box, shown: Box): View {
  const size = Math.min(1, Math.max(1 / 8, box.width / shown.width, box.height / shown.height));
  const corner = (centre: number) => Math.min(1 - size, Math.max(0, centre - size / 2));
  return {
    x: corner((box.x + box.width / 2 - shown.x) / shown.width),
    y: corner((box.y + box.height / 2 - shown.y) / shown.height),
    size,
  };
}

export function viewAt({ keys, eased }: Camera, frame: number): View {
  const next = keys.findIndex((key) => key.frame > frame);
  const [from, to] = [keys[next - 1], keys[next]];
  if (!from || !to) return (to ?? keys.at(-1))?.view ?? FULL;
  const time = (frame - from.frame) / (to.frame - from.frame);
  const share = eased ? time * time * (3 - 2 * time) : time;
  const between = (name: keyof View) => roundTo(from.view[name] + (to.view[name] - from.view[name]) * share, 8);
  return { x: between('x'), y: between('y'), size: between('size') };
}

/** The camera as one segment sees it, with only the keys that bear on it. A view, if it stands still throughout. */
export function cameraWithin({ keys, eased }: Camera, span: Span): Camera | View {
  const first = Math.max(
    0,
    keys.findLastIndex((key) => key.frame <= span.start),
  );
  const last = keys.findIndex((key) => key.frame >= endOf(span) - 1);
  const near = keys.slice(first, last < 0 ? undefined : Math.max(first, last) + 1);
  const view = near[0]?.view ?? FULL;
  if (near.every((key) => key.view === view)) return view;
  return { keys: near.map((key) => ({ ...key, frame: key.frame - span.start })), eased };
}
