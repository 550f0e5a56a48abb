import type { Footage, Size } from '../media.js';
import { perSecond, toFrames } from '../rate.js';
import type { Quality } from '../schema/output.js';
import type { Copy, Span } from '../work.js';
import type { Edit, StagedScene } from './edit.js';
import { endOf, overlapOf } from './schedule.js';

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
  const covered = merged(edit.showings);
  return family?.flatMap(({ scene, next, gops }) => {
    const body = { start: scene.start + scene.overlap, frames: scene.frames - scene.overlap - (next?.overlap ?? 0) };
    const own = [...scene.showings, ...scene.redactions, ...scene.zooms].map((each) => ({
      ...each,
      start: scene.start + each.start,
    }));
    const free = gapsIn(body, merged([...own, ...covered.filter((each) => overlapOf(each, body))]));
    return scene.takes.flatMap((take) => {
      const placed = { ...take, start: scene.start + take.start };
      const shift = placed.start - toFrames(take.from, edit.rate);
      const parts = free.flatMap((span) => overlapOf(span, placed) ?? []);
      const runs = parts.flatMap((part) => merged(within(gops, { ...part, start: part.start - shift })));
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
  return gops
    .filter(([start, frames]) => start >= span.start && start + frames <= endOf(span))
    .map(([start, frames]) => ({ start, frames }));
}

/** In order, with those that touch or overlap made one. */
function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= endOf(last)) last.frames = Math.max(last.frames, endOf(span) - last.start);
    else result.push({ start: span.start, frames: span.frames });
  }
  return result;
}

function gapsIn(span: Span, taken: Span[]): Span[] {
  return [span.start, ...taken.map(endOf)].flatMap((start, index) => {
    return overlapOf(span, { start, frames: (taken[index]?.start ?? endOf(span)) - start }) ?? [];
  });
}
