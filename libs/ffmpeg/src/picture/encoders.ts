import {
  isHold,
  perSecond,
  picturesIn,
  type PictureCodec,
  type Quality,
  type Rate,
  type Segment,
} from '@renderhall/timeline';
import { EIGHT_BIT, EXACT_COLOR, FULL_COLOR, TEN_BIT, type Depth } from './canvas.js';

const X264: Record<Quality, [preset: string, crf: number, ...parameters: string[]]> = {
  draft: ['superfast', 27, 'b-adapt=0:weightp=0:scenecut=0:partitions=i8x8'],
  standard: ['superfast', 20, 'b-adapt=0:b-pyramid=none:weightp=0:scenecut=0:partitions=i8x8'],
  high: ['fast', 18],
  master: ['fast', 12],
};
/**
 * `standard` matches the preset `veryfast` at CRF 20 in PSNR and SSIM, in under half the time, by following the
 * content. All of these give the same parameter sets, so a player never has to switch.
 */
const X264_STANDARD = {
  /** Keeps what buys quality cheaply (macroblock tree, adaptive quantisation) and drops the searches that buy little. */
  footage: 'bframes=2:mbtree=1:rc-lookahead=10',
  /** Even motion, with no noise, is as easy to predict everywhere, so looking ahead would tell nothing. */
  stills: 'bframes=5:crf=19.7:qcomp=1:pbratio=1.9',
  /** Nearly all its frames are a mix of two others, and none is seen for long. */
  fade: 'bframes=5:crf=23.5:qcomp=1:pbratio=1.9',
};
/** The quantiser of a hold's second frame. Its keyframe's is ten times as fine, so nothing is left for it to correct. */
const X264_HOLD: Record<Quality, number> = { draft: 41, standard: 39, high: 30, master: 24 };
/** Cameras number their parameter sets from 0. */
const ID_BESIDE_COPIES = 7;
const VP9: Record<Quality, [speed: number, crf: number]> = {
  draft: [8, 38],
  standard: [6, 26],
  high: [5, 20],
  master: [5, 12],
};
/** Proxy, LT, standard and HQ. */
const PRORES: Record<Quality, number> = { draft: 0, standard: 2, high: 3, master: 3 };
const JPEG: Record<Quality, number> = { draft: 8, standard: 3, high: 2, master: 1 };

/** Ticks a second in a segment's file. A frame is a whole number of them. */
export const timescaleOf = ({ num, den }: Rate): number => (den === 1 ? num * 512 : num);

export const inMov = (rate: Rate, format = 'mp4') => [
  '-video_track_timescale',
  String(timescaleOf(rate)),
  '-f',
  format,
];

type Encoder = { depth: Depth; filters?: string[]; args: (segment: Segment) => string[] };

export const ENCODERS: Record<PictureCodec, Encoder> = {
  h264: {
    depth: EIGHT_BIT,
    args: (segment) => {
      const { quality, besideCopies, keyframeEvery } = segment.encoding;
      const [preset, crf, ...parameters] = X264[quality];
      if (quality === 'standard') parameters.push(X264_STANDARD[keyframeEvery ? 'footage' : contentOf(segment)]);
      if (isHold(segment)) parameters.push(`qp=${X264_HOLD[quality]}:ipratio=10:scenecut=0`);
      if (besideCopies) parameters.push(`sps-id=${ID_BESIDE_COPIES}`);
      // `stitchable` keeps the parameter sets the same in every segment, so that one header serves the joined file.
      const x264 = ['stitchable=1', ...parameters, ...ladderParameters(segment)].join(':');
      const container = isHold(segment) ? ['-f', 'h264'] : inMov(segment.rate);
      return ['-c:v', 'libx264', '-preset', preset, '-crf', String(crf), '-x264-params', x264, ...container];
    },
  },
  vp9: {
    depth: EIGHT_BIT,
    args: ({ encoding, rate }) => {
      const [speed, crf] = VP9[encoding.quality];
      const effort = ['-deadline', speed > 5 ? 'realtime' : 'good', '-cpu-used', String(speed), '-row-mt', '1'];
      return ['-c:v', 'libvpx-vp9', ...effort, '-crf', String(crf), '-b:v', '0', '-g', '240', ...inMov(rate)];
    },
  },
  prores: {
    depth: TEN_BIT,
    args: ({ encoding, rate }) => {
      const profile = ['-profile:v', String(PRORES[encoding.quality])];
      return ['-c:v', 'prores_aw', ...profile, '-vendor', 'apl0', ...inMov(rate, 'mov')];
    },
  },
  lossless: {
    depth: FULL_COLOR,
    args: ({ rate }) => [
      ...'-c:v libx264 -preset ultrafast -qp 0 -x264-params stitchable=1'.split(' '),
      ...inMov(rate),
    ],
  },
  jpeg: {
    depth: FULL_COLOR,
    // A JPEG says nothing of its colour: every viewer takes it as full-range BT.601.
    filters: [`scale=flags=bicubic${EXACT_COLOR}:out_color_matrix=bt601:out_range=pc`, 'format=yuvj420p'],
    args: ({ encoding }) => ['-c:v', 'mjpeg', '-qmin', '1', '-q:v', String(JPEG[encoding.quality]), '-f', 'mjpeg'],
  },
};

function contentOf(segment: Segment): keyof typeof X264_STANDARD {
  const pictures = picturesIn(segment);
  if (pictures.some(({ reads, camera }) => reads.length > 0 || camera?.eased)) return 'footage';
  if (pictures.some(({ camera }) => camera)) return 'stills';
  return segment.transition?.type === 'fade' ? 'fade' : 'footage';
}

/** A ladder's rungs have their keyframes in step, and a ceiling on bit rate that a player can plan for. */
function ladderParameters({ encoding, width, height, rate }: Segment): string[] {
  if (!encoding.keyframeEvery) return [];
  const generosity = { draft: 0.5, standard: 1, high: 1.5, master: 3 }[encoding.quality];
  const kbps = Math.round(7000 * generosity * ((width * height * perSecond(rate)) / (1920 * 1080 * 30)) ** 0.75);
  return [`keyint=${encoding.keyframeEvery}`, 'scenecut=0', `vbv-maxrate=${kbps}`, `vbv-bufsize=${kbps * 2}`];
}
