import { keyframeBefore } from '../media.js';
import { perSecond } from '../rate.js';
import type { Span } from '../work.js';
import { zoomFrames } from './camera.js';
import type { Edit, StagedScene } from './edit.js';
import type { Showing } from './layers.js';
import { refuseOverLimit } from './refuse.js';
import { endOf, overlapOf } from './schedule.js';

/** A stretch is cut short rather than take on more layers than this. Each is an input that ffmpeg holds open. */
const LAYERS_WANTED = 14;
const LAYERS_AT_ONCE = 40;
/** A decoder with its queue of frames costs about as much memory as this many stills. */
const VIDEO_WEIGHT = 3;

/** Output frames that one ffmpeg process makes: part of one scene, or one whole transition. */
export type Stretch = Span & {
  scene: StagedScene;
  /** For a transition, the scene that it leaves. The first scene comes in from nothing. */
  transition?: { from?: StagedScene };
  /** The timeline's layers that show in it. */
  showings: Showing[];
};

/** Cuts the edit into stretches of about `gridFrames` that cover, once, every frame that is not `copied`. */
export function stretchesOf(edit: Edit, gridFrames: number, copied: Span[]): Stretch[] {
  const copiedDuring = sweep(copied);
  const showingDuring = sweep(edit.showings);
  return edit.scenes.flatMap((scene, index) => {
    const stretches: Stretch[] = [];
    const add = (span: Span, showings: Showing[], transition?: Stretch['transition']) =>
      stretches.push({ ...span, scene, transition, showings: showings.filter((each) => overlapOf(each, span)) });
    if (scene.overlap > 0) {
      const span = { start: scene.start, frames: scene.overlap };
      add(span, showingDuring(span), { from: edit.scenes[index - 1] });
    }
    const body = {
      start: scene.overlap,
      frames: scene.frames - scene.overlap - (edit.scenes[index + 1]?.overlap ?? 0),
    };
    const ownDuring = sweep(scene.showings);
    const copies = copiedDuring(scene).map((each) => ({ ...each, start: each.start - scene.start }));
    const copyStarts = new Set(copies.map((each) => each.start));
    const runs = between(body, [...edgesOf(scene, edit), ...copyStarts, ...copies.map(endOf)]).filter(
      (run) => !copyStarts.has(run.start),
    );
    for (const local of runs.flatMap((run) => between(run, gridCuts(scene, run, gridFrames, edit)))) {
      const span = { ...local, start: scene.start + local.start };
      const showings = showingDuring(span);
      const own = ownDuring(local).map((each) => ({ ...each, start: scene.start + each.start }));
      for (const piece of between(span, layerCuts(span, [...own, ...showings]))) add(piece, showings);
    }
    return stretches;
  });
}

/** Gives the items that overlap each span, in their first order. Spans must come in order of time. */
function sweep<Item extends Span>(items: Item[]): (span: Span) => Item[] {
  const coming = items.map((item, order) => ({ item, order })).sort((a, b) => b.item.start - a.item.start);
  let active: typeof coming = [];
  return (span) => {
    const firstDue = coming.findLastIndex(({ item }) => item.start >= endOf(span)) + 1;
    active = [...active, ...coming.splice(firstDue)].filter(({ item }) => endOf(item) > span.start);
    return active.sort((a, b) => a.order - b.order).map(({ item }) => item);
  };
}

function between(span: Span, cuts: number[]): Span[] {
  const starts = [...new Set([span.start, ...cuts])].filter((cut) => cut >= span.start && cut < endOf(span));
  return starts
    .sort((a, b) => a - b)
    .map((start, index) => ({ start, frames: (starts[index + 1] ?? endOf(span)) - start }));
}

/** Where the source jumps or its treatment changes. */
function edgesOf(scene: StagedScene, { rate }: Edit): number[] {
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
function gridCuts({ file, takes, scene }: StagedScene, run: Span, gridFrames: number, { rate }: Edit): number[] {
  const footage = file?.media.kind === 'video' ? file.media.picture : undefined;
  const take = footage && takes.findLast(({ start }) => start <= run.start);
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

function layerCuts(span: Span, showings: Showing[]): number[] {
  const weigh = (some: Showing[]) =>
    some.reduce((sum, { file }) => sum + (file?.media.kind === 'video' ? VIDEO_WEIGHT : 1), 0);
  const cuts = [];
  let held: Showing[] = [];
  for (const showing of showings.toSorted((a, b) => a.start - b.start)) {
    const still = held.filter((each) => endOf(each) > Math.max(span.start, showing.start));
    if (weigh([...still, showing]) > LAYERS_AT_ONCE) {
      refuseOverLimit(
        `${showing.path} makes more than ${LAYERS_AT_ONCE} layers show at once, counting a video as ${VIDEO_WEIGHT}. ` +
          'Give layers a start and a duration, or combine them.',
      );
    }
    if (weigh([...held, showing]) > LAYERS_WANTED && still.length < held.length) {
      cuts.push(showing.start);
      held = still;
    }
    held.push(showing);
  }
  return cuts;
}
