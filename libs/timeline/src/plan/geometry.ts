import type { Picture, Size } from '../media.js';
import type { Region } from '../schema/timeline.js';
import type { Length, Position } from '../schema/values.js';
import type { Box } from '../work.js';

/** 4:2:0 video keeps colour for pairs of pixels, so sizes and offsets are even. */
export const even = (pixels: number): number => Math.max(2, Math.floor(pixels / 2) * 2);
const nearestEven = (pixels: number): number => Math.round(pixels / 2) * 2 + 0;

export const whole = ({ width, height }: Size): Box => ({ x: 0, y: 0, width, height });

/** `pixelScale` is what one of the timeline's pixels measures in the frame being laid out. */
export function toPixels(length: Length, full: number, pixelScale = 1): number {
  return typeof length === 'number' ? length * pixelScale : (Number.parseFloat(length) / 100) * full;
}

/** A position as shares: 0 is left or top, and 1 is right or bottom. */
export function aim(position: Position = 'center'): { x: number; y: number } {
  const share = (low: string, high: string) => (position.includes(low) ? 0 : position.includes(high) ? 1 : 0.5);
  return { x: share('left', 'right'), y: share('top', 'bottom') };
}

/** A region in the picture's displayed pixels, cut to the picture. Nothing, if it lies outside. */
export function regionIn(region: Region, { width, height }: Size): Box | undefined {
  const [x, y] = [toPixels(region.x, width), toPixels(region.y, height)];
  const box = { x, y, width: toPixels(region.width, width), height: toPixels(region.height, height) };
  return intersect(box, whole({ width, height }));
}

export function intersect(a: Box, b: Box): Box | undefined {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  const width = Math.min(a.x + a.width, b.x + b.width) - x;
  const height = Math.min(a.y + a.height, b.y + b.height) - y;
  return width > 0 && height > 0 ? { x, y, width, height } : undefined;
}

/** The largest box of this shape inside `outer`. */
export function inscribe(shape: Size, outer: Box, at = aim()): Box {
  const scale = Math.min(outer.width / shape.width, outer.height / shape.height);
  const [width, height] = [shape.width * scale, shape.height * scale];
  return { x: outer.x + (outer.width - width) * at.x, y: outer.y + (outer.height - height) * at.y, width, height };
}

export function snap({ x, y, width, height }: Box): Box {
  const size = { width: Math.max(2, nearestEven(width)), height: Math.max(2, nearestEven(height)) };
  return { x: nearestEven(x), y: nearestEven(y), ...size };
}

/** As `inscribe`, on even pixels. A bar of a pixel or two would look like a fault, so the picture covers it. */
export function contain(shape: Size, outer: Box, at = aim()): Box {
  const { width, height } = snap(inscribe(shape, outer));
  if (outer.width - width <= 2 && outer.height - height <= 2) return outer;
  return snap({
    x: outer.x + (outer.width - width) * at.x,
    y: outer.y + (outer.height - height) * at.y,
    width,
    height,
  });
}

/** A box of displayed pixels as decoded pixels. `outward` never uncovers a pixel, for redaction. */
export function toDecoded(box: Box, { width, height, frame }: Picture, rounding: 'nearest' | 'outward'): Box {
  const outward = rounding === 'outward';
  const edges = (start: number, length: number, shown: number, decoded: number): [number, number] => {
    const [low, high] = [(start * decoded) / shown, ((start + length) * decoded) / shown];
    const first = outward ? Math.floor(low / 2) * 2 : Math.min(nearestEven(low), Math.max(0, even(decoded) - 2));
    const last = outward ? Math.ceil(high / 2) * 2 : first + Math.max(2, nearestEven(high - low));
    return [first, Math.min(last, decoded) - first];
  };
  const [x, across] = edges(box.x, box.width, width, frame.width);
  const [y, down] = edges(box.y, box.height, height, frame.height);
  return { x, y, width: across, height: down };
}

/** No larger than `longest` on either side. */
export function shrunk({ width, height }: Size, longest: number): Size {
  const scale = Math.min(1, longest / Math.max(width, height));
  return { width: Math.round(width * scale), height: Math.round(height * scale) };
}
