import type { Position } from '../schema/values.js';
import { toHex } from '../schema/values.js';
import type { Card, Pin } from '../work.js';
import type { Showing } from './layers.js';
import { pinOf, pixelScale, shorterSide, sizeOf, type Frame } from './layout.js';
import type { Sources } from './sources.js';

type Style = Pick<Card, 'weight' | 'background' | 'laterLines'> & { size: number; position: Position };

/** `size` is a share of the frame's shorter side. */
const STYLES = {
  title: { size: 0.089, weight: 700, position: 'center' },
  'lower-third': { size: 0.046, weight: 600, position: 'bottom left', background: '#101216d9', laterLines: 0.72 },
  caption: { size: 0.046, weight: 600, position: 'bottom', background: '#000000b3' },
} satisfies Record<string, Style>;

const DEFAULT_FAMILY = 'Noto Sans';

export function textOf({ layer, path, highlight }: Showing, frame: Frame, sources: Sources): { card: Card; pin: Pin } {
  const name = layer.style ?? 'title';
  const style: Style = STYLES[name];
  // Phone apps draw their own controls over the top and bottom of an upright video.
  const edge = frame.height > frame.width ? 0.14 : 0.06;
  // A lower third stays clear of two lines of captions.
  const lift = name === 'lower-third' && !layer.position ? shorterSide(frame) * 0.15 : 0;
  const margin = { width: frame.width * 0.05, height: frame.height * edge + lift };
  const { width, height } = sizeOf(layer, frame);
  const isPlaced = layer.x !== undefined || layer.y !== undefined;
  const pin = pinOf(layer, layer.position ?? (isPlaced && name === 'title' ? 'center' : style.position), frame, margin);
  const room = (side: 'width' | 'height', corner: number | undefined) =>
    Math.max(frame[side] * 0.1, frame[side] - margin[side] - (corner ?? margin[side]));
  const background = layer.background ? toHex(layer.background) : style.background;
  const card: Card = {
    text: (layer.text ?? '').replaceAll(/\r\n?/g, '\n'),
    font: fontOf(layer.fontFamily, path, sources),
    fontSize: Math.max(
      4,
      Math.round(layer.fontSize ? layer.fontSize * pixelScale(frame) : style.size * shorterSide(frame)),
    ),
    weight: style.weight,
    align: pin.shareX === 0 ? 'left' : pin.shareX === 1 ? 'right' : 'center',
    color: toHex(layer.color ?? 'white'),
    background: background?.endsWith('00') ? undefined : background,
    laterLines: style.laterLines,
    highlight,
    room: {
      width: Math.max(1, Math.round(width ?? room('width', layer.x === undefined ? undefined : pin.x))),
      height: Math.max(1, Math.round(height ?? room('height', layer.y === undefined ? undefined : pin.y))),
    },
  };
  return { card, pin };
}

function fontOf(family: string | undefined, path: string, sources: Sources): Card['font'] {
  if (!family || !sources.find(family)) return { family: family ?? DEFAULT_FAMILY };
  return { source: sources.get(family, `${path}.fontFamily`, 'font').sha256 };
}
