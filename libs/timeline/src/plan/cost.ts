import type { Size } from '../media.js';
import type { Quality } from '../schema/output.js';
import type { Fitted, Overlay, PictureEncoding, Segment, Work } from '../work.js';

// Rough CPU seconds on a server core. They size segments and weigh progress; time left follows the measured pace.

const FULL_HD = 1920 * 1080;
const FULL_HD_FRAME_SECONDS = 0.04;
const PROCESS_SECONDS = 0.1;
const BY_CODEC = { h264: 1, vp9: 3, prores: 1.5, lossless: 0.5, jpeg: 0.5 };
const BY_QUALITY: Record<Quality, number> = { draft: 0.5, standard: 1, high: 2.5, master: 2.5 };

export function frameCost({ width, height }: Size, { codec, quality }: PictureEncoding): number {
  return (FULL_HD_FRAME_SECONDS * BY_CODEC[codec] * BY_QUALITY[quality] * width * height) / FULL_HD;
}

export function costOf(work: Work): number {
  if (work.kind === 'silences') return PROCESS_SECONDS + (work.to - work.from) / 400;
  if (work.kind === 'soundtrack') {
    const { length, sampleRate, clips } = work.mix;
    return PROCESS_SECONDS + clips.length * 0.02 + length / sampleRate / (work.loudness === undefined ? 60 : 30);
  }
  const frames = isHold(work) ? FRAMES_ENCODED_OF_A_HOLD : work.frames * (isMotionless(work) ? 0.3 : 1);
  return PROCESS_SECONDS + frames * frameCost(work, work.encoding);
}

/** A keyframe, and a frame that says "the same again", which is repeated for the rest. */
export const FRAMES_ENCODED_OF_A_HOLD = 2;

export function isHold(segment: Segment): boolean {
  const { codec, keyframeEvery } = segment.encoding;
  return codec === 'h264' && !keyframeEvery && segment.frames > FRAMES_ENCODED_OF_A_HOLD && isMotionless(segment);
}

/** Whether every frame of a segment is the same. */
function isMotionless({ shot, transition, overlays, frames }: Segment): boolean {
  const isHeld = (picture?: Fitted) => !picture?.camera && !picture?.reads.length;
  const stays = ({ content, fadeIn, fadeOut, ...span }: Overlay) =>
    span.frames === frames &&
    !fadeIn &&
    !fadeOut &&
    ((content.type === 'text' && !content.steps) || (content.type === 'picture' && isHeld(content.picture)));
  return !transition && isHeld(shot.picture) && [...shot.overlays, ...overlays].every(stays);
}
