import { perSecond, type Coded, type Picture, type Rate } from '@renderhall/timeline';
import type { Stream } from './header.js';

/** A joined file's frames are decoded at most this many ahead of being shown. */
export const MOST_FRAMES_AHEAD = 2;
/** No more of a GOP is kept in mind, so one that reaches this is never copied. */
export const MOST_GOP_FRAMES = 20_000;
/** How far a frame may be from its tick, in frames, and still plainly belong to it. */
const MOST_JITTER = 0.2;

/** The packets from one keyframe up to a later one. */
export type Gop = {
  time: number;
  last: number;
  count: number;
  /** Whether some frames are shown before the keyframe, and so depend on the GOP before. */
  isOpen: boolean;
  /** Whether its frames are evenly spaced, all shown, and not reordered too far. */
  isPlain: boolean;
};

/** `times` are in decoding order, with NaN for a packet that is not shown. */
export function gopOf(times: number[]): Gop {
  const shown = times.filter((time) => !Number.isNaN(time)).sort((a, b) => a - b);
  const [time = 0, first = 0, last = 0] = [times[0], shown[0], shown.at(-1)];
  const gap = (last - first) / Math.max(1, shown.length - 1);
  const isEven = shown.every((each, index) => Math.abs(each - first - index * gap) <= gap * MOST_JITTER);
  const isShallow = times.every((each, index) => each >= (shown[index - MOST_FRAMES_AHEAD] ?? first));
  const isPlain = isEven && isShallow && times.length < MOST_GOP_FRAMES;
  return { time, last, count: times.length, isOpen: first < time, isPlain };
}

/** The GOPs that an output could take as they are: those of H.264 that already has the form that outputs have. */
export function codedOf(
  stream: Stream,
  picture: Picture,
  { gops, bytes, count }: { gops: Gop[]; bytes: number; count: number },
  origin: number,
  rate: Rate,
): Coded | undefined {
  const { matrix, primaries, transfer, range } = picture.color;
  const isSameForm =
    stream.codec_name === 'h264' &&
    stream.nal_length_size === 4 &&
    stream.pix_fmt === 'yuv420p' &&
    !picture.interlaced &&
    !picture.decoding.includes('-x264_build') &&
    [picture, picture.frame].every(({ width, height }) => width === stream.width && height === stream.height) &&
    !stream.side_data_list.some(({ side_data_type }) => /Matrix|Cropping/.test(side_data_type)) &&
    [matrix, primaries, transfer].every((tag) => tag === 'bt709') &&
    range === 'tv';
  // Where any GOP is open, a keyframe that looks closed is seldom an IDR either.
  if (!isSameForm || !stream.extradata_hash || gops.some((gop) => gop.isOpen)) return undefined;

  const frameAt = (time: number) => (time - origin) * perSecond(rate);
  const onGrid = gops.flatMap(({ time, last, count: frames, isPlain }): [number, number][] => {
    const start = Math.round(frameAt(time));
    const drift = Math.max(Math.abs(frameAt(time) - start), Math.abs(frameAt(last) - (start + frames - 1)));
    return isPlain && drift <= MOST_JITTER ? [[start, frames]] : [];
  });
  return {
    family: stream.extradata_hash,
    bitsPerSecond: Math.round((bytes * 8 * perSecond(rate)) / count),
    gops: onGrid,
  };
}
