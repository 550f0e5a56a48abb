import { keyframeBefore, perSecond, type Picture, type Read, type Size } from '@renderhall/timeline';
import type { Filters, Graph, Pad } from '../graph.js';
import { seekTo, sourceInput, type OpenSource } from '../input.js';
import { AS_BT709, EXACT_COLOR, numbered, TO_BT709, type Canvas } from './canvas.js';
import { lutFor } from './color-lut.js';

// Here every source takes the one form that the rest relies on: upright, progressive frames on the output's grid,
// and then the canvas's colour.

/** Tips a frame that lies halfway between two ticks the same way every time, despite a container's rounding. */
const TIE_BREAK_SECONDS = 0.0012;

export function pictureOf({ name, media }: OpenSource): Picture {
  if (!('picture' in media)) throw new Error(`${name} has no picture.`);
  return media.picture;
}

function decode(graph: Graph, source: OpenSource, options: string[] = []): Pad {
  const { stream, decoding } = pictureOf(source);
  // A recording can change size midway. Rebuilding the graph then would restart its trims, so a scaler absorbs it.
  const input = graph.input(sourceInput(source, [...decoding, '-reinit_filter', '0', ...options]), source.name);
  return { label: `${input}:${stream}`, type: 'video' };
}

export function readStill(graph: Graph, source: OpenSource): Pad {
  return graph.chain(decode(graph, source), ['trim=end_frame=1', 'setpts=0']);
}

/** The first frame of the unbroken run of reads that leads up to this one. */
function runStart(read: Read, others: Read[]): number {
  const before = others.find(({ first, frames, speed }) => speed === read.speed && first + frames === read.first);
  return before ? runStart(before, others) : read.first;
}

/**
 * Exactly `read.frames` frames. Past the end of the source, its last frame is held. If it carries on from one of the
 * `others` that the graph takes from this source, they share a decoder.
 */
export function readFootage(
  { graph, rate, decoding = [] }: Pick<Canvas, 'graph' | 'rate'> & { decoding?: string[] },
  source: OpenSource,
  read: Read,
  others: Read[] = [],
): Pad {
  if (source.media.kind !== 'video') throw new Error(`${source.name} is not video.`);
  const { origin, picture } = source.media;
  const secondsPerFrame = read.speed / perSecond(rate);
  const lastFrame = Math.ceil(picture.lastFrameAt / secondsPerFrame) + 1;
  const first = Math.min(read.first, lastFrame);
  const frames = Math.min(read.frames, lastFrame - first + 1);
  const keyframe = keyframeBefore(picture, Math.min(first, runStart(read, others)) * secondsPerFrame);
  const fps = `${rate.num}/${rate.den}`;
  // Half a tick early, since the filter rounds this up in ticks and down in microseconds.
  const startsAt = ((first - 0.25) / perSecond(rate)).toFixed(6);
  const seek = keyframe > 0 ? seekTo(origin + keyframe + 0.0005) : [];
  return graph.chain(decode(graph, source, [...decoding, ...seek]), [
    `scale=${picture.frame.width}:${picture.frame.height}`,
    picture.interlaced && 'bwdif=mode=send_frame:deint=interlaced',
    // Only the true end is padded: frames that go missing anywhere else leave the segment short, and fail its check.
    (first + frames + 1) * secondsPerFrame > picture.lastFrameAt &&
      `tpad=stop_mode=clone:stop_duration=${(4 * secondsPerFrame + 1).toFixed(3)}`,
    'settb=AVTB',
    `setpts=(PTS-(${Math.round((origin - TIE_BREAK_SECONDS) * 1e6)}))/${read.speed}`,
    `fps=${fps}:start_time=${startsAt}`,
    `trim=end_frame=${frames}`,
    frames < read.frames && `tpad=stop_mode=clone:stop=${read.frames - frames}`,
    numbered(rate),
  ]);
}

/** Scales to a size and converts to the canvas's colour. A table is applied after scaling, to the fewer pixels. */
export function conform(
  graph: Graph,
  picture: Picture,
  { width, height }: Size,
  format: string,
  scaler = 'bicubic',
): Filters {
  const { matrix, range } = picture.color;
  const scale = (flags: string) =>
    `scale=${width}:${height}:flags=${flags}:in_color_matrix=${matrix}:in_range=${range}`;
  const lut = lutFor(picture.color);
  if (lut) {
    const rgb = `format=${picture.alpha ? 'gbrap10le' : 'gbrp10le'}`;
    return [scale(scaler), rgb, `lut3d=${graph.file(lut, '.cube')}`, `scale=${TO_BT709}`, `format=${format}`, AS_BT709];
  }
  if (matrix !== 'bt709' && 'rate' in picture && !picture.alpha) {
    // Several times quicker than the scaler's exact way, but it takes no alpha.
    const remix = `colorspace=iall=bt709:ispace=${matrix}:irange=tv:all=bt709:range=tv:fast=1`;
    return [`${scale(scaler)}:out_color_matrix=${matrix}:out_range=tv`, `format=${format}`, remix, AS_BT709];
  }
  return [`${scale(matrix === 'bt709' ? scaler : scaler + EXACT_COLOR)}:${TO_BT709}`, `format=${format}`, AS_BT709];
}
