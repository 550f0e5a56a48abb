import type { Rate } from '../media.js';
import { perSecond, toFrames, toSeconds } from '../rate.js';
import type { Span } from '../work.js';
import { transitionSeconds, type Material } from './lengths.js';
import { refuse, seconds } from './refuse.js';
import { endOf } from './spans.js';

/** An unbroken run of a scene's source. `start` counts from the scene, and `from` is the source time shown there. */
export type Take = Span & { from: number };

/** A scene with its place in the output. `overlap` is the frames of its transition. */
export type Slot = Material & Span & { overlap: number; takes: Take[] };

/** Puts each cut on the frame nearest to its running total, so that rounding never adds up. */
export function schedule(materials: Material[], lengths: number[], rate: Rate): Slot[] {
  const slots: Slot[] = [];
  let clock = 0;
  materials.forEach((material, index) => {
    const length = lengths[index] ?? 0;
    const transition = transitionSeconds(material.scene);
    checkLength(material, length, materials[index + 1], rate);
    // The first scene comes in from the background, so it has no scene to overlap.
    if (index > 0) clock -= transition;
    const start = toFrames(clock, rate);
    clock += length;
    const frames = Math.max(1, toFrames(clock, rate) - start);
    const before = slots.at(-1);
    const overlap = before ? endOf(before) - start : toFrames(transition, rate);
    slots.push({ ...material, start, frames, overlap, takes: takesOf(material, frames, rate) });
  });
  return slots;
}

function checkLength({ scene, path }: Material, length: number, next: Material | undefined, rate: Rate): void {
  const lasts = `${path || 'The part asked for'} lasts ${seconds(length)}`;
  if (length * perSecond(rate) < 1 - 1e-7) refuse(`${lasts}, which is less than one frame. Make it longer.`);
  const transitions = transitionSeconds(scene) + (next ? transitionSeconds(next.scene) : 0);
  if (transitions > length + 1e-9) {
    refuse(`${lasts}, but the transitions into and out of it take ${seconds(transitions)}. Shorten them.`);
  }
}

function takesOf({ scene, file, ranges }: Material, frames: number, rate: Rate): Take[] {
  const speed = scene.speed ?? 1;
  const takes: Take[] = [];
  let played = 0;
  for (const [index, range] of ranges.entries()) {
    const start = toFrames(played, rate);
    played += (range.to - range.from) / speed;
    const end = index === ranges.length - 1 ? frames : Math.min(frames, toFrames(played, rate));
    // Sound starts at the very time of the first frame shown, so the two stay together.
    const from =
      file?.media.kind === 'video' ? toSeconds(toFrames(range.from / speed, rate), rate) * speed : range.from;
    if (end > start) takes.push({ start, frames: end - start, from });
  }
  return takes;
}

/** The frames of a scene that neither of its transitions takes, as output frames. */
export function bodyOf({ start, frames, overlap }: Slot, next: Slot | undefined): Span {
  return { start: start + overlap, frames: frames - overlap - (next?.overlap ?? 0) };
}
