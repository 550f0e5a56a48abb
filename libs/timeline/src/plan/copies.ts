import type { Footage, Size } from '../media.js';
import { perSecond, toFrames } from '../rate.js';
import type { Quality } from '../schema/output.js';
import { countBefore } from '../search.js';
import type { Copy, Span } from '../work.js';
import type { Edit, StagedScene } from './edit.js';
import { bodyOf } from './schedule.js';
import { endOf, gapsIn, merged, moved, overlapOf, sweep } from './spans.js';

/** Copied frames keep their source's bit rate, so this bounds how much larger an output gets. At 1080p30. */
const MOST_BITS_PER_SECOND: Record<Quality, number> = { draft: 4e6, standard: 16e6, high: 16e6, master: Infinity };

/** A copy, and the output frame that it starts on. */
export type PlacedCopy = Copy & { start: number };

/**
 * The runs of whole GOPs that a track can take from its sources as they are, in order. Nothing, if no source
 * matches it. One header can hold the parameter sets of only one encoder beside ours, so the most used one wins.
 */
export function copiesOf(edit: Edit, size: Size, quality: Quality): PlacedCopy[] | undefined {
  const matching = edit.scenes.flatMap((scene, index) => {
    const footage = scene.file?.media.kind === 'video' ? scene.file.media.picture : undefined;
    const next = edit.scenes[index + 1];
    return footage?.coded && isUntouched(scene) && matches(footage, size, quality, edit)
      ? [{ scene, next, ...footage.coded }]
      : [];
  });
  const framesIn = (some: typeof matching) => some.reduce((sum, { scene }) => sum + scene.frames, 0);
  const [family] = [...Map.groupBy(matching, (each) => each.family).values()].sort((a, b) => framesIn(b) - framesIn(a));
  const coveredDuring = sweep(merged(edit.showings));
  return family?.flatMap(({ scene, next, gops }) => {
    const body = bodyOf(scene, next);
    const own = [...scene.showings, ...scene.redactions, ...scene.zooms].map((each) => moved(each, scene.start));
    const freeDuring = sweep(gapsIn(body, merged([...own, ...coveredDuring(body)])));
    return scene.takes.flatMap((take) => {
      const placed = moved(take, scene.start);
      const shift = placed.start - toFrames(take.from, edit.rate);
      const parts = freeDuring(placed).flatMap((span) => overlapOf(span, placed) ?? []);
      const runs = parts.flatMap((part) => merged(within(gops, moved(part, -shift))));
      return runs.map(({ start, frames }): PlacedCopy => {
        return {
          kind: 'copy',
          source: scene.file?.sha256 ?? '',
          first: start,
          frames,
          rate: edit.rate,
          start: start + shift,
        };
      });
    });
  });
}

function isUntouched({ scene, crop }: StagedScene): boolean {
  return (scene.speed ?? 1) === 1 && !scene.motion && !crop;
}

function matches({ width, height, rate, coded }: Footage, size: Size, quality: Quality, edit: Edit): boolean {
  const load = (width * height * perSecond(rate)) / (1920 * 1080 * 30);
  const isSame = width === size.width && height === size.height && perSecond(rate) === perSecond(edit.rate);
  return isSame && coded !== undefined && coded.bitsPerSecond <= MOST_BITS_PER_SECOND[quality] * load;
}

function within(gops: [start: number, frames: number][], span: Span): Span[] {
  const first = countBefore(gops, ([start]) => start < span.start);
  const end = countBefore(gops, ([start, frames]) => start + frames <= endOf(span));
  return gops.slice(first, end).map(([start, frames]) => ({ start, frames }));
}
