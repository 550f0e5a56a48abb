import type { Picture, Size } from '../media.js';
import type { Fit, Layer } from '../schema/timeline.js';
import type { Box, Pin } from '../work.js';
import { aim, contain, inscribe, snap, toPixels, whole } from './geometry.js';
import type { Position } from '../schema/values.js';

/** The size being laid out, and the timeline's own, which its pixel values are meant in. */
export type Frame = Size & { canvas: Size };

export const shorterSide = ({ width, height }: Size): number => Math.min(width, height);

/** Sizes in pixels follow the shorter side, so they look the same in 16:9 and 9:16. */
export const pixelScale = (frame: Frame): number => shorterSide(frame) / shorterSide(frame.canvas);

export function sizeOf({ width, height }: Layer, frame: Frame): Partial<Size> {
  const scale = pixelScale(frame);
  return {
    width: width === undefined ? undefined : toPixels(width, frame.width, scale),
    height: height === undefined ? undefined : toPixels(height, frame.height, scale),
  };
}

/** Where a layer goes: its corner at `x` and `y`, or else at its position inside the margins. */
export function pinOf({ x, y }: Layer, position: Position | undefined, frame: Frame, margin: Size): Pin {
  const at = aim(position);
  const along = (offset: Layer['x'], side: keyof Size, share: number) =>
    offset === undefined
      ? margin[side] + (frame[side] - 2 * margin[side]) * share
      : toPixels(offset, frame[side], frame[side] / frame.canvas[side]);
  return {
    x: Math.round(along(x, 'width', at.x)),
    y: Math.round(along(y, 'height', at.y)),
    shareX: x === undefined ? at.x : 0,
    shareY: y === undefined ? at.y : 0,
  };
}

/** The box of a layer of this size. Its margin shrinks when the box needs the room, so a full-width band stays in. */
export function boxOf(layer: Layer, size: Size, frame: Frame): Box {
  const margin = (side: keyof Size) => Math.min(shorterSide(frame) * 0.04, Math.max(0, (frame[side] - size[side]) / 2));
  const pin = pinOf(layer, layer.position, frame, { width: margin('width'), height: margin('height') });
  return snap({ x: pin.x - size.width * pin.shareX, y: pin.y - size.height * pin.shareY, ...size });
}

/** What of a source shows (in its displayed pixels), and where in the frame. */
export type Framing = { shown: Box; place: Box; backdrop?: { shown: Box; place: Box } };

export function frameIn(source: Box, box: Box, fit: Fit, position?: Position): Framing {
  const covering = { shown: inscribe(box, source, aim(position)), place: box };
  if (fit === 'cover') return covering;
  const place = contain(source, box, fit === 'contain' ? aim(position) : aim());
  return { shown: source, place, ...(fit === 'blur' && place !== box && { backdrop: covering }) };
}

/** A picture layer with no size is a cut-away, and fills the frame. */
export function frameLayer(layer: Layer, picture: Picture, frame: Frame): Framing {
  const { width, height } = sizeOf(layer, frame);
  const shape = picture.width / picture.height;
  const size = width ? { width, height: height ?? width / shape } : height && { width: height * shape, height };
  const box = boxOf(layer, size || frame, frame);
  return frameIn(whole(picture), box, layer.fit ?? (size ? 'contain' : 'cover'), layer.position);
}
