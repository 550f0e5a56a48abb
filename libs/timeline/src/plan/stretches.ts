import { toFrames } from '../rate.js';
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

/** Cuts the edit into stretches of about `gridFrames` that cover every frame once. */
export function stretchesOf(edit: Edit, gridFrames: number): Stretch[] {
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
    for (const local of between(body, cutsOf(scene, body, gridFrames, edit))) {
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

/**
 * Cuts wherever the source jumps or its treatment changes, and on a grid between. The grid is anchored to the
 * source, so moving a trim leaves the stretches in the middle as they were.
 */
function cutsOf(scene: StagedScene, body: Span, gridFrames: number, { rate }: Edit): number[] {
  const takes = scene.file?.media.kind === 'video' ? scene.takes : [];
  const edges = [
    ...takes.map((take) => take.start),
    ...scene.redactions.flatMap((redaction) => [redaction.start, endOf(redaction)]),
    ...scene.zooms.flatMap((zoom) => zoomFrames(zoom, scene.frames, rate)),
  ];
  const sliver = Math.ceil(gridFrames / 8);
  return between(body, edges).flatMap((run) => {
    const take = takes.findLast(({ start }) => start <= run.start);
    const anchor = take ? take.start - toFrames(take.from / (scene.scene.speed ?? 1), rate) : 0;
    const cuts = [run.start];
    const first = anchor + Math.ceil((run.start + sliver - anchor) / gridFrames) * gridFrames;
    for (let cut = first; cut <= endOf(run) - sliver; cut += gridFrames) cuts.push(cut);
    return cuts;
  });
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
