import { toSeconds, type Overlay, type Segment, type Shot, type Span, type TransitionType } from '@renderhall/timeline';
import type { Filters, Pad } from '../graph.js';
import { mixToFile } from '../sound/mixdown.js';
import { AS_BT709, flat, held, numbered, opaque, TO_BT709, type Canvas } from './canvas.js';
import { drawCard } from './card.js';
import { drawFitted } from './fitted.js';
import { drawWaveform } from './waveform.js';

/** A picture so far. Until something on it moves it is one frame, so a slide is scaled and lettered only once. */
type Stack = { pad: Pad; moves: boolean };
type Piece = Stack & { x: number | string; y: number | string; alpha: boolean };

const TRANSITIONS: Record<Exclude<TransitionType, 'fade'>, string> = {
  'fade-black': 'fadeblack',
  'wipe-left': 'wipeleft',
  'wipe-right': 'wiperight',
  'wipe-up': 'wipeup',
  'wipe-down': 'wipedown',
  'slide-left': 'slideleft',
  'slide-right': 'slideright',
  'slide-up': 'slideup',
  'slide-down': 'slidedown',
};

/** Adds a segment's picture to the canvas's graph. */
export function compose(segment: Segment, canvas: Canvas): Pad {
  const { graph, rate, depth } = canvas;
  const { frames, transition } = segment;
  const all: Span = { start: 0, frames };
  const running = ({ pad, moves }: Stack) => (moves ? pad : graph.chain(pad, [held(frames, rate)]));

  const put = (under: Stack, piece: Piece, span = all): Stack => {
    const isThroughout = span.frames === frames;
    const moves = under.moves || piece.moves || !isThroughout;
    const enable = isThroughout
      ? ''
      : `:enable='between(round(t*${rate.num}/${rate.den}),${span.start},${span.start + span.frames - 1})'`;
    const overlay = `overlay=x=${piece.x}:y=${piece.y}:format=${depth.overlay}:eval=init${enable}`;
    const top = graph.chain(piece.pad, [numbered(rate, piece.moves ? span.start : 0)]);
    const bottom = moves ? running(under) : graph.chain(under.pad, [numbered(rate)]);
    return { pad: graph.chain([bottom, top], [overlay]), moves };
  };

  const layer = (under: Stack, overlay: Overlay): Stack =>
    piecesOf(overlay, canvas).reduce((stack, piece) => put(stack, faded(piece, overlay, canvas), overlay), under);

  const draw = ({ background, picture, overlays }: Shot): Stack => {
    const pieces = picture ? drawFitted(picture, frames, canvas) : [];
    const first = pieces[0]?.alpha === false ? pieces.shift() : undefined;
    const bars =
      first && `pad=${canvas.width}:${canvas.height}:${first.place.x}:${first.place.y}:${opaque(background)}`;
    const base = first
      ? { ...first, pad: graph.chain(first.pad, [bars]) }
      : { pad: flat(background, canvas), moves: false };
    return overlays.reduce(
      layer,
      pieces.reduce<Stack>((stack, piece) => put(stack, { ...piece, ...piece.place }), base),
    );
  };

  const cross = (type: TransitionType, from: Stack, to: Stack): Stack => {
    // An overlay that fades in is several times quicker than xfade, which works in 4:4:4 a pixel at a time.
    if (type === 'fade')
      return put(from, faded({ ...to, x: 0, y: 0, alpha: false }, { ...all, opacity: 1, fadeIn: all }, canvas));
    const pads = [from, to].map((shot) =>
      graph.chain(running(shot), [numbered(rate), `fps=${rate.num}/${rate.den}:eof_action=pass`]),
    );
    const xfade = `xfade=transition=${TRANSITIONS[type]}:offset=0:duration=${toSeconds(frames, rate).toFixed(6)}`;
    return { pad: graph.chain(pads, [xfade, `format=${depth.opaque}`, numbered(rate)]), moves: true };
  };

  const scene = transition ? cross(transition.type, draw(transition.from), draw(segment.shot)) : draw(segment.shot);
  // Side data is where a source's location, colour profile and HDR figures travel.
  return graph.chain(running(segment.overlays.reduce(layer, scene)), ['sidedata=delete', AS_BT709, numbered(rate)]);
}

function piecesOf({ content, frames }: Overlay, canvas: Canvas): Piece[] {
  const { graph, depth, sources } = canvas;
  if (content.type === 'picture') {
    return drawFitted(content.picture, frames, canvas).map((piece) => ({ ...piece, ...piece.place }));
  }
  const toCanvas = [`scale=${TO_BT709}`, `format=${depth.alpha}`, AS_BT709];
  if (content.type === 'waveform') {
    const input = canvas.prop(content.mix, async (workspace) => ({
      path: await mixToFile(content.mix, sources, workspace),
    }));
    const waves = drawWaveform({ label: `${input}:a`, type: 'audio' }, content, frames, canvas);
    return [{ pad: graph.chain(waves, toCanvas), ...content.place, moves: true, alpha: true }];
  }
  const input = canvas.prop(content.card, (workspace) => drawCard(content.card, sources, workspace));
  const { x, y, shareX, shareY } = content.pin;
  const { steps } = content;
  const row = steps?.map((step, index) => (index > 0 ? `gte(n,${step})` : 0)).join('+');
  const stepping = steps ? [held(frames, canvas.rate), `crop=h=ih/${steps.length}:y='oh*(${row})'`] : [];
  const pad = graph.chain({ label: `${input}:v`, type: 'video' }, [...toCanvas, ...stepping]);
  return [{ pad, x: `${x}-w*${shareX}`, y: `${y}-h*${shareY}`, moves: steps !== undefined, alpha: true }];
}

function faded(
  piece: Piece,
  { start, frames, opacity, fadeIn, fadeOut }: Omit<Overlay, 'content'>,
  { graph, rate, depth }: Canvas,
): Piece {
  if (opacity === 1 && !fadeIn && !fadeOut) return piece;
  // A fade may have begun in an earlier segment, and the filter takes no negative times, so its clock starts early.
  const lead = Math.max(0, -(fadeIn?.start ?? 0), -(fadeOut?.start ?? 0));
  const time = (count: number) => toSeconds(count, rate).toFixed(6);
  const fade = (type: string, span?: Span) =>
    span && `fade=${type}:alpha=1:st=${time(span.start + lead)}:d=${time(span.frames)}`;
  const fades: Filters = [
    !piece.moves && held(frames, rate),
    numbered(rate, start + lead),
    fade('in', fadeIn),
    fade('out', fadeOut),
  ];
  const isFading = Boolean(fadeIn ?? fadeOut);
  const filters = [
    `format=${depth.alpha}`,
    opacity < 1 && `lutyuv=y=val:u=val:v=val:a=val*${opacity}`,
    ...(isFading ? fades : []),
  ];
  return { ...piece, pad: graph.chain(piece.pad, filters), moves: piece.moves || isFading };
}
