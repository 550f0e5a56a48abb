import type { SourceFile } from '../media.js';
import { toFrames } from '../rate.js';
import type { Layer } from '../schema/timeline.js';
import type { Card, Span } from '../work.js';
import type { Budget } from './budget.js';
import type { Sources } from './sources.js';
import { endOf } from './spans.js';
import { playedSpanIn, repeats, spanIn, type Parent } from './timing.js';

/** One unbroken showing of a layer, timed in its parent's frames. A looping video has one for each time round. */
export type Showing = Span & {
  layer: Layer;
  path: string;
  file?: SourceFile<'video' | 'still'>;
  fadeIn?: Span;
  fadeOut?: Span;
  highlight?: Card['highlight'];
  /** The frame on which each highlighted word begins. */
  steps?: number[];
};

export function showingsOf(
  layers: Layer[],
  prefix: string,
  parent: Parent,
  sources: Sources,
  budget: Budget,
): Showing[] {
  return layers.flatMap((layer, index) => {
    const path = `${prefix}layers[${index}]`;
    const file = layer.source ? sources.get(layer.source, `${path}.source`, 'video', 'still') : undefined;
    const duration = file?.media.kind === 'video' ? file.media.picture.duration : undefined;
    const span =
      file && duration ? playedSpanIn(parent, layer, { name: file.name, duration }, path) : spanIn(parent, layer, path);
    const period =
      duration && layer.loop ? Math.max(1, toFrames(duration - (layer.from ?? 0), parent.rate)) : span.frames;
    budget.spend('loops', span.frames / period - 1);
    const fades = fadesOf(layer, span, parent);
    return repeats(span, period).map((piece) => ({ ...piece, layer, path, file, ...fades }));
  });
}

export function fadesOf({ fadeIn = 0, fadeOut = 0 }: Layer, span: Span, { rate }: Pick<Parent, 'rate'>) {
  const [rise = 0, fall = 0] = [fadeIn, fadeOut].map((fade) => Math.min(span.frames, toFrames(fade, rate)));
  return {
    fadeIn: rise > 0 ? { start: span.start, frames: rise } : undefined,
    fadeOut: fall > 0 ? { start: endOf(span) - fall, frames: fall } : undefined,
  };
}
