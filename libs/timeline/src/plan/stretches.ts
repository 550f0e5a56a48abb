import { MOST } from '../limits.js';
import type { Span } from '../work.js';
import { checkLayers, edgesOf, gridCuts, layerCuts } from './cuts.js';
import type { Edit, StagedScene } from './edit.js';
import type { Showing } from './layers.js';
import { bodyOf } from './schedule.js';
import { between, endOf, moved, sweep } from './spans.js';

/** A text of this many characters takes as much room in a plan as a layer does, and so do this many redactions. */
const [CHARACTERS_A_LAYER, REDACTIONS_A_LAYER] = [250, 4];

/** Output frames that one ffmpeg process makes: part of one scene, or one whole transition. */
export type Stretch = Span & {
  /** With only the takes, layers and regions that fall in the stretch. */
  scene: StagedScene;
  /** For a transition, the scene that it leaves. The first scene comes in from nothing. */
  transition?: { from?: StagedScene };
  /** The timeline's layers that show in it. */
  showings: Showing[];
};

/** Cuts the edit into stretches of about `gridFrames` that cover, once, every frame that is not `copied`. */
export function stretchesOf(edit: Edit, gridFrames: number, copied: Span[]): Stretch[] {
  const showingDuring = sweep(edit.showings);
  const scenesDuring = edit.scenes.map(sweepScene);
  return Array.from(spansOf(edit, gridFrames, copied), ({ span, index, isTransition }) => {
    const transition = isTransition ? { from: scenesDuring[index - 1]?.(span) } : undefined;
    const stretch = { ...span, scene: scenesDuring[index]!(span), transition, showings: showingDuring(span) };
    count(stretch, edit);
    return stretch;
  });
}

function* spansOf(edit: Edit, gridFrames: number, copied: Span[]) {
  const copiedDuring = sweep(copied);
  const showingDuring = sweep(edit.showings);
  for (const [index, scene] of edit.scenes.entries()) {
    if (scene.overlap > 0) yield { span: { start: scene.start, frames: scene.overlap }, index, isTransition: true };
    const body = moved(bodyOf(scene, edit.scenes[index + 1]), -scene.start);
    const copies = copiedDuring(scene).map((each) => moved(each, -scene.start));
    const copyStarts = new Set(copies.map((each) => each.start));
    const runs = between(body, [...edgesOf(scene, edit), ...copyStarts, ...copies.map(endOf)]);
    const ownDuring = sweep(scene.showings.map((each) => moved(each, scene.start)));
    for (const run of runs.filter(({ start }) => !copyStarts.has(start))) {
      for (const local of between(run, gridCuts(scene, run, gridFrames, edit))) {
        const cell = moved(local, scene.start);
        const cuts = layerCuts(cell, [...ownDuring(cell), ...showingDuring(cell)]);
        for (const span of between(cell, cuts)) yield { span, index, isTransition: false };
      }
    }
  }
}

/** As `sweep`, for all that is timed within a scene. */
function sweepScene(scene: StagedScene): (span: Span) => StagedScene {
  const [takes, showings] = [sweep(scene.takes), sweep(scene.showings)];
  const [redactions, zooms] = [sweep(scene.redactions), sweep(scene.zooms)];
  return (span) => {
    const own = moved(span, -scene.start);
    return { ...scene, takes: takes(own), showings: showings(own), redactions: redactions(own), zooms: zooms(own) };
  };
}

function count({ scene, transition, showings }: Stretch, { budget }: Edit): void {
  const layers = [...(transition?.from?.showings ?? []), ...scene.showings, ...showings];
  if (transition) checkLayers(layers, MOST.layersInTransition, `in ${scene.path}.transition`);
  const sizes = layers.map(({ layer }) => Math.max(1, (layer.text?.length ?? 0) / CHARACTERS_A_LAYER));
  budget.spend('segments', 1);
  budget.spend(
    'overlays',
    sizes.reduce((sum, size) => sum + size, scene.redactions.length / REDACTIONS_A_LAYER),
  );
}
