import { MOST } from '../limits.js';
import { keyframeBefore } from '../media.js';
import { perSecond } from '../rate.js';
import { countBefore } from '../search.js';
import type { Span } from '../work.js';
import { zoomFrames } from './camera.js';
import type { Edit, StagedScene } from './edit.js';
import type { Showing } from './layers.js';
import { refuseOverLimit } from './refuse.js';
import { endOf } from './spans.js';

// The frames at which one segment ends and the next begins.

/** A segment is cut short rather than take on more layers than this. Each is an input that ffmpeg holds open. */
const LAYERS_WANTED = 14;
/** A decoder with its queue of frames costs about as much memory as this many stills. */
const VIDEO_WEIGHT = 3;

/** Where the source jumps or its treatment changes. */
export function edgesOf(scene: StagedScene, { rate }: Edit): number[] {
  return [
    ...(scene.file?.media.kind === 'video' ? scene.takes.map((take) => take.start) : []),
    ...scene.redactions.flatMap((redaction) => [redaction.start, endOf(redaction)]),
    ...scene.zooms.flatMap((zoom) => zoomFrames(zoom, scene.frames, rate)),
  ];
}

/**
 * The grid is anchored to the source, so moving a trim leaves the stretches in the middle as they were. A cut moves
 * back to a keyframe that is near, since whatever lies between the two would be decoded twice.
 */
export function gridCuts({ file, takes, scene }: StagedScene, run: Span, gridFrames: number, { rate }: Edit): number[] {
  const footage = file?.media.kind === 'video' ? file.media.picture : undefined;
  const take = footage && takes[countBefore(takes, ({ start }) => start <= run.start) - 1];
  const perSourceSecond = perSecond(rate) / (scene.speed ?? 1);
  const anchor = take ? take.start - Math.round(take.from * perSourceSecond) : 0;
  const cuts = [];
  for (
    let line = Math.ceil((run.start - anchor) / gridFrames) * gridFrames;
    anchor + line < endOf(run) + gridFrames;
    line += gridFrames
  ) {
    const keyframe = footage && Math.ceil(keyframeBefore(footage, line / perSourceSecond) * perSourceSecond - 0.02);
    cuts.push(anchor + (keyframe !== undefined && line - keyframe < gridFrames * 0.75 ? keyframe : line));
  }
  const sliver = Math.ceil(gridFrames / 8);
  return cuts.filter((cut) => cut >= run.start + sliver && cut <= endOf(run) - sliver);
}

const weigh = (showings: Showing[]) =>
  showings.reduce((sum, { file }) => sum + (file?.media.kind === 'video' ? VIDEO_WEIGHT : 1), 0);

/** `when` completes the message. */
export function checkLayers(showings: Showing[], most: number, when: string): void {
  if (weigh(showings) <= most) return;
  refuseOverLimit(
    `${showings.at(-1)?.path} makes more than ${most} layers show ${when}, counting a video as ${VIDEO_WEIGHT}. ` +
      'Give layers a start and a duration, or combine them.',
  );
}

export function layerCuts(span: Span, showings: Showing[]): number[] {
  const cuts = [];
  let held: Showing[] = [];
  for (const showing of showings.toSorted((a, b) => a.start - b.start)) {
    const still = held.filter((each) => endOf(each) > Math.max(span.start, showing.start));
    checkLayers([...still, showing], MOST.layersAtOnce, 'at once');
    if (weigh([...held, showing]) > LAYERS_WANTED && still.length < held.length) {
      cuts.push(showing.start);
      held = still;
    }
    held.push(showing);
  }
  return cuts;
}
