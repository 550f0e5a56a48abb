import { join } from 'node:path';
import { toSeconds, viewAt, type Box, type Camera, type Fitted, type Size } from '@renderhall/timeline';
import { ffmpeg } from '../ffmpeg.js';
import { Graph, type Pad } from '../graph.js';
import { opened } from '../input.js';
import { AS_BT709, held, numbered, type Canvas } from './canvas.js';
import { conform, pictureOf, readFootage, readStill } from './source.js';

/** A picture and where its top left corner goes. One that does not move is a single frame. */
export type Placed = { pad: Pad; place: Box; moves: boolean; alpha: boolean };

/** The widest frame that a moving crop is taken from. */
const MAX_OVERSAMPLED_PIXELS = 8192;
const BACKDROP_PIXELS = 160;

/** Unless it is exact, a crop rounds down to even pixels, which leaves nothing of a picture that has one. */
const cropTo = ({ x, y, width, height }: Box) =>
  `crop=${width}:${height}:${x}:${y}:exact=${Number(width < 2 || height < 2)}`;

/** A source's picture at its size in the frame, after its blurred backdrop if it has one. */
export function drawFitted(fitted: Fitted, frames: number, canvas: Canvas): Placed[] {
  const { graph, depth, rate } = canvas;
  const { place, camera, backdrop, reads } = fitted;
  const source = opened(canvas.sources, fitted.source);
  const picture = pictureOf(source);
  const { alpha } = picture;
  const format = alpha ? depth.alpha : depth.opaque;
  const isStill = reads.length === 0;

  const others = canvas.pictures.flatMap((each) => (each.source === fitted.source ? each.reads : []));
  const takes = reads.map((read) => readFootage(canvas, source, read, others));
  const footage = takes.length > 1 ? graph.chain(takes, [`concat=n=${takes.length}`, numbered(rate)]) : takes[0];
  const boxes = fitted.redact.map(
    ({ x, y, width, height }) => `drawbox=${x}:${y}:${width}:${height}:c=black:t=fill:replace=1`,
  );
  /** Part of the source, redacted, at a size. A still is scaled once, however many segments show it. */
  const part = (crop: Box, size: Size, scaler: string): Pad => {
    const scale = (within: Graph, from: Pad) =>
      within.chain(within.chain(from, boxes), [cropTo(crop), ...conform(within, picture, size, format, scaler)]);
    if (footage) return scale(graph, footage);
    const input = canvas.prop(
      [fitted.source, boxes, crop, size.width, size.height, format, scaler],
      async (workspace) => {
        const own = new Graph();
        await ffmpeg(
          own,
          [...own.map(scale(own, readStill(own, source))), '-c:v', 'rawvideo', '-f', 'nut', 'still'],
          workspace,
        );
        return { path: join(workspace.dir, 'still') };
      },
    );
    return graph.chain({ label: `${input}:v`, type: 'video' }, [AS_BT709]);
  };

  const scaledPart = part(fitted.crop, camera ? detailFor(camera, fitted) : place, isStill ? 'lanczos' : 'bicubic');
  const front = camera ? follow(scaledPart, camera, place, frames, isStill, canvas) : scaledPart;
  const placed = { pad: front, place, alpha, moves: !isStill || camera !== undefined };
  if (!backdrop) return [placed];

  const { width, height } = backdrop.place;
  const small = scaled(backdrop.place, BACKDROP_PIXELS / Math.max(width, height));
  const blurred = graph.chain(part(backdrop.crop, small, 'area'), [
    'gblur=sigma=5:steps=2',
    'lutyuv=y=minval+(val-minval)*0.7',
    `scale=${width}:${height}:flags=bilinear`,
    `format=${format}`,
    'setsar=1',
  ]);
  return [{ pad: blurred, place: backdrop.place, alpha, moves: !isStill }, placed];
}

function scaled({ width, height }: Size, factor: number): Size {
  const side = (pixels: number) => Math.max(2, Math.round((pixels * factor) / 2) * 2);
  return { width: side(width), height: side(height) };
}

const closest = ({ keys }: Camera) => 1 / Math.min(...keys.map((key) => key.view.size));

/** Enough of the source's pixels for the camera's closest view. */
function detailFor(camera: Camera, { place, crop }: Fitted): Size {
  return scaled(place, Math.max(1, Math.min(closest(camera), crop.width / place.width)));
}

/** A crop moves in whole pixels, which shows as jitter. Moving it over an enlarged frame makes the steps too fine to see. */
function follow(pad: Pad, camera: Camera, place: Size, frames: number, isStill: boolean, { graph, rate }: Canvas): Pad {
  // A glide is too quick for jitter to show, and enlarging every frame of footage is slow.
  const factor = Math.min(camera.eased ? 2 : 4, MAX_OVERSAMPLED_PIXELS / Math.max(place.width, place.height));
  const near = closest(camera);
  // A pan is enlarged only along its way, and so that each step is the quarter pixel that H.264 predicts exactly.
  const isPan =
    factor === 4 && camera.keys.every(({ view }, _, [key]) => view.size === key?.view.size && view.y === key.view.y);
  const large = isPan
    ? { width: scaled(place, factor * near).width, height: scaled(place, near).height }
    : scaled(place, Math.max(1, factor));
  const name = `crop@camera${graph.files.size}`;
  const moves = Array.from({ length: frames }, (_, frame) => {
    const { x, y, size } = viewAt(camera, frame);
    // Rounding the edges, not the size, keeps the centre steady.
    const [left, top] = [Math.round(x * large.width), Math.round(y * large.height)];
    const across = Math.min(large.width, Math.round((x + size) * large.width)) - left;
    const down = Math.min(large.height, Math.round((y + size) * large.height)) - top;
    const time = toSeconds(Math.max(0, frame - 0.5), rate).toFixed(6);
    return `${time} ${name} w ${across}, ${name} h ${down}, ${name} x ${left}, ${name} y ${top};`;
  });
  // A chain of its own, so that neighbouring segments share it.
  const enlarged = graph.chain(pad, [`scale=${large.width}:${large.height}:flags=${isStill ? 'bicubic' : 'bilinear'}`]);
  return graph.chain(enlarged, [
    isStill && held(frames, rate),
    `sendcmd=f=${graph.file(moves.join('\n'))}`,
    `${name}=${large.width}:${large.height}:0:0:exact=1`,
    `scale=${place.width}:${place.height}:flags=${factor / near > 3 ? 'neighbor' : 'bicubic'}`,
    'setsar=1',
  ]);
}
