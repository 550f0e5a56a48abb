import type { Picture, SourceFile } from '../media.js';
import { toFrames } from '../rate.js';
import { toHex } from '../schema/values.js';
import type { Camera, Content, Fitted, Overlay, PictureEncoding, Read, Segment, Shot, Span } from '../work.js';
import { cameraWithin, motionCamera, zoomCamera } from './camera.js';
import { mixWithin } from './clips.js';
import type { Edit, StagedScene } from './edit.js';
import { intersect, toDecoded, whole } from './geometry.js';
import type { Showing } from './layers.js';
import { boxOf, frameIn, frameLayer, shorterSide, sizeOf, type Frame, type Framing } from './layout.js';
import { checkSize } from './outputs.js';
import { moved, overlapOf } from './spans.js';
import type { Stretch } from './stretches.js';
import { textOf } from './text.js';

/** A waveform looks through the whole mix for each segment. This many clips take as long as planning a layer. */
const CLIPS_SEARCHED_A_LAYER = 1000;

/** Lays a stretch out at one size. Times count from the segment's start, so it is the same wherever its scene stands. */
export function segmentOf(stretch: Stretch, edit: Edit, frame: Frame, encoding: PictureEncoding): Segment {
  const { scene, transition, frames } = stretch;
  const { width, height } = frame;
  const leaving = transition?.from && shotOf(transition.from, stretch, edit, frame);
  return {
    kind: 'segment',
    width,
    height,
    rate: edit.rate,
    frames,
    shot: shotOf(scene, stretch, edit, frame),
    transition: transition && {
      type: scene.scene.transition?.type ?? 'fade',
      from: leaving ?? { background: edit.background, overlays: [] },
    },
    overlays: overlaysOf(stretch.showings, stretch, 0, edit, frame),
    encoding,
  };
}

export function frameScene({ scene, crop }: StagedScene, picture: Picture, frame: Frame): Framing {
  const fit = scene.fit ?? 'contain';
  return frameIn(crop ?? whole(picture), whole(frame), fit, fit === 'contain' ? undefined : scene.position);
}

function shotOf(scene: StagedScene, stretch: Span, edit: Edit, frame: Frame): Shot {
  const span = { start: stretch.start - scene.start, frames: stretch.frames };
  const overlays = overlaysOf(scene.showings, span, scene.start, edit, frame);
  const { file, background } = scene;
  if (!file || file.media.kind === 'audio') return { background, overlays };
  const { picture } = file.media;
  const framing = frameScene(scene, picture, frame);
  const speed = scene.scene.speed ?? 1;
  const reads = scene.takes.flatMap((take) => {
    const part = overlapOf(take, span);
    const first = part && toFrames(take.from / speed, edit.rate) + part.start - take.start;
    return part && first !== undefined ? [{ first, frames: part.frames, speed }] : [];
  });
  const { motion } = scene.scene;
  const camera = motion
    ? motionCamera(motion, scene.frames)
    : zoomCamera(scene.zooms, framing.shown, scene.frames, edit.rate);
  const fitted = fit({ ...file, media: file.media }, reads, framing, camera, span);
  const hidden = scene.redactions.filter((redaction) => overlapOf(redaction, span));
  return {
    background,
    overlays,
    picture: { ...fitted, redact: hidden.map(({ box }) => toDecoded(box, picture, 'outward')) },
  };
}

function fit(
  file: SourceFile<'video' | 'still'>,
  reads: Read[],
  framing: Framing,
  camera?: Camera,
  span?: Span,
): Fitted {
  const { picture } = file.media;
  const { shown, place, backdrop } = framing;
  const view = camera && span && cameraWithin(camera, span);
  // A view that stands still is only a tighter crop.
  const held = view && 'size' in view ? view : { x: 0, y: 0, size: 1 };
  const crop = {
    x: shown.x + shown.width * held.x,
    y: shown.y + shown.height * held.y,
    width: shown.width * held.size,
    height: shown.height * held.size,
  };
  return {
    source: file.sha256,
    reads: file.media.kind === 'video' ? reads : [],
    redact: [],
    crop: toDecoded(crop, picture, 'nearest'),
    place,
    camera: view && 'keys' in view ? view : undefined,
    backdrop: backdrop && { crop: toDecoded(backdrop.shown, picture, 'nearest'), place: backdrop.place },
  };
}

/** `span` is in the frames of the showings' parent, which starts at `parentStart` in the output. */
function overlaysOf(showings: Showing[], span: Span, parentStart: number, edit: Edit, frame: Frame): Overlay[] {
  const local = (each: Span) => ({ start: each.start - span.start, frames: each.frames });
  return showings.flatMap((showing) => {
    const part = overlapOf(showing, span);
    const opacity = showing.layer.opacity ?? 1;
    const content = part && opacity > 0 && contentOf(showing, part, parentStart, edit, frame);
    if (!part || !content) return [];
    const fade = (each?: Span) => (each && overlapOf(each, part) ? local(each) : undefined);
    return [{ ...local(part), content, opacity, fadeIn: fade(showing.fadeIn), fadeOut: fade(showing.fadeOut) }];
  });
}

function contentOf(showing: Showing, part: Span, parentStart: number, edit: Edit, frame: Frame): Content | undefined {
  const { layer, file, path } = showing;
  if (file) {
    const framing = frameLayer(layer, file.media.picture, frame);
    const first = toFrames(layer.from ?? 0, edit.rate) + part.start - showing.start;
    const picture = fit(file, [{ first, frames: part.frames, speed: 1 }], framing);
    const { place } = picture.backdrop ?? picture;
    checkSize(place, path, edit.limits);
    return intersect(place, whole(frame)) && { type: 'picture', picture };
  }
  if (layer.waveform) {
    const { width = frame.width * 0.8, height = shorterSide(frame) * 0.25 } = sizeOf(layer, frame);
    const place = boxOf(layer, { width, height }, frame);
    checkSize(place, path, edit.limits);
    const mix = mixWithin(edit.mix, moved(part, parentStart), edit.rate);
    edit.budget.spend('overlays', mix.clips.length + edit.mix.clips.length / CLIPS_SEARCHED_A_LAYER);
    return { type: 'waveform', place, color: toHex(layer.color ?? 'white'), mix };
  }
  if (!layer.text?.trim()) return undefined;
  const { card, pin } = textOf(showing, frame, edit.sources);
  checkSize(card.room, path, edit.limits);
  const steps = showing.steps?.map((step) => Math.min(part.frames, Math.max(0, step - part.start)));
  return { type: 'text', card, pin, steps };
}
