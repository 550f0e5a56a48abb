import type { Span } from '../work.js';

export const endOf = ({ start, frames }: Span): number => start + frames;

export const moved = <Item extends Span>(item: Item, by: number): Item => ({ ...item, start: item.start + by });

export function overlapOf(a: Span, b: Span): Span | undefined {
  const start = Math.max(a.start, b.start);
  const frames = Math.min(endOf(a), endOf(b)) - start;
  return frames > 0 ? { start, frames } : undefined;
}

/** Gives the items that overlap each span, in their first order. Spans must come in order of time. */
export function sweep<Item extends Span>(items: Item[]): (span: Span) => Item[] {
  const coming = items.map((item, order) => ({ item, order })).sort((a, b) => b.item.start - a.item.start);
  let active: typeof coming = [];
  return (span) => {
    const firstDue = coming.findLastIndex(({ item }) => item.start >= endOf(span)) + 1;
    active = [...active, ...coming.splice(firstDue)].filter(({ item }) => endOf(item) > span.start);
    return active.sort((a, b) => a.order - b.order).map(({ item }) => item);
  };
}

/** The pieces that these cuts make of a span. */
export function between(span: Span, cuts: number[]): Span[] {
  const starts = [...new Set([span.start, ...cuts])].filter((cut) => cut >= span.start && cut < endOf(span));
  return starts
    .sort((a, b) => a - b)
    .map((start, index) => ({ start, frames: (starts[index + 1] ?? endOf(span)) - start }));
}

/** In order, with those that touch or overlap made one. */
export function merged(spans: Span[]): Span[] {
  const result: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.start - b.start)) {
    const last = result.at(-1);
    if (last && span.start <= endOf(last)) last.frames = Math.max(last.frames, endOf(span) - last.start);
    else result.push({ start: span.start, frames: span.frames });
  }
  return result;
}

/** What is left of a span without these, which are in order and apart. */
export function gapsIn(span: Span, taken: Span[]): Span[] {
  return [span.start, ...taken.map(endOf)].flatMap((start, index) => {
    return overlapOf(span, { start, frames: (taken[index]?.start ?? endOf(span)) - start }) ?? [];
  });
}
