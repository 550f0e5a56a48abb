import type { Fitted, Rate, Size } from '@renderhall/timeline';
import type { Graph, Pad } from '../graph.js';
import type { OpenSources } from '../input.js';
import type { MakeProp } from './props.js';

/** The pixel formats that a segment is composed in: without and with alpha, and the overlay filter's name for them. */
export type Depth = { opaque: string; alpha: string; overlay: string; black: number };

export const EIGHT_BIT: Depth = { opaque: 'yuv420p', alpha: 'yuva420p', overlay: 'yuv420', black: 16 };
export const TEN_BIT: Depth = { opaque: 'yuv422p10le', alpha: 'yuva422p10le', overlay: 'yuv422p10', black: 64 };
export const FULL_COLOR: Depth = { opaque: 'yuv444p', alpha: 'yuva444p', overlay: 'yuv444', black: 16 };

/** What a segment is being drawn on. Every picture on it is BT.709, limited range, progressive, with square pixels. */
export type Canvas = Size & {
  graph: Graph;
  sources: OpenSources;
  rate: Rate;
  depth: Depth;
  /** Every picture that the process draws. */
  pictures: Fitted[];
  /** Adds a prop as an input, and gives its number. */
  prop: (recipe: unknown, make: MakeProp) => number;
};

export const TO_BT709 = 'out_color_matrix=bt709:out_range=tv';
/** Scaler flags for a change of matrix, which its quick way leaves about two levels too dark. */
export const EXACT_COLOR = '+accurate_rnd+full_chroma_int';
export const AS_BT709 =
  'setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv:field_mode=prog:chroma_location=left,setsar=1';

/** Numbers the frames from `first`, one tick each. */
export const numbered = ({ num, den }: Rate, first = 0): string => `settb=${den}/${num},setpts=N+${first}`;

/** Repeats a single frame. */
export const held = (frames: number, rate: Rate): string => `loop=${frames - 1}:1,${numbered(rate)}`;

/** One frame of a colour. A translucent one is shown over black. */
export function flat(color: string, { graph, width, height, depth }: Canvas): Pad {
  const source = `color=c=${opaque(color)}:s=${width}x${height},trim=end_frame=1,format=rgb24`;
  return graph.chain([], [source, `scale=${TO_BT709}`, `format=${depth.opaque}`, AS_BT709]);
}

export function opaque(color: string): string {
  const [red = 0, green = 0, blue = 0, alpha = 255] = Buffer.from(color.slice(1), 'hex');
  return `#${Buffer.from([red, green, blue].map((value) => Math.round((value * alpha) / 255))).toString('hex')}`;
}

/** Writes a line to `file` for each frame that has anything brighter than black in it. */
export const notingLight = ({ black }: Depth, file: string): string =>
  `bbox=min_val=${black * 1.375},metadata=print:key=lavfi.bbox.w:file=${file}`;
