import type { Range, Rate, Size } from './media.js';
import type { PictureCodec, Quality, SoundCodec } from './schema/output.js';
import type { TransitionType } from './schema/timeline.js';

// The pieces of work that a plan is made of. Each is plain data holding all that decides its bytes and nothing
// else, because its hash names it in the cache. A `source` is a SHA-256, and a colour is `#rrggbbaa`.

export type Box = Size & { x: number; y: number };

/** Frames counted from the start of the segment. A fade's may begin before it. */
export type Span = { start: number; frames: number };

/** A run of frames on a grid that starts where the source does: frame `n` is at `n * speed / rate` seconds. */
export type Read = { first: number; frames: number; speed: number };

/** The part of a picture that is in view, as shares of it. It has the picture's shape. */
export type View = { x: number; y: number; size: number };
export type Camera = { keys: { frame: number; view: View }[]; eased: boolean };

/** A source's picture, fitted into a box of the frame. `redact`, `crop` and `backdrop` are in decoded pixels. */
export type Fitted = {
  source: string;
  /** None for a still. */
  reads: Read[];
  redact: Box[];
  crop: Box;
  place: Box;
  camera?: Camera;
  /** The part to blur, and the box that it fills behind the picture. */
  backdrop?: { crop: Box; place: Box };
};

export type Card = {
  text: string;
  font: { family: string } | { source: string };
  fontSize: number;
  weight: number;
  align: 'left' | 'center' | 'right';
  color: string;
  /** A box behind the text. Without one, the text gets a shadow. */
  background?: string;
  /** The size of the lines after the first, as a share of its size. */
  laterLines?: number;
  /** Makes it a sheet, with a row for each of these words in which that one is coloured. They are string offsets. */
  highlight?: { color: string; words: Range[] };
  /** The most that the card may take up, its box included. */
  room: Size;
};

/** The point of the frame that a card is pinned to, and the card's own point that lies on it, as shares of its size. */
export type Pin = { x: number; y: number; shareX: number; shareY: number };

export type Content =
  | { type: 'picture'; picture: Fitted }
  /** `steps` is the frame of the overlay from which each row of a sheet shows. */
  | { type: 'text'; card: Card; pin: Pin; steps?: number[] }
  | { type: 'waveform'; place: Box; color: string; mix: Mix };

export type Overlay = Span & { content: Content; opacity: number; fadeIn?: Span; fadeOut?: Span };

/** What one scene shows for the length of a segment. */
export type Shot = { background: string; picture?: Fitted; overlays: Overlay[] };

export type PictureEncoding = {
  codec: PictureCodec;
  quality: Quality;
  /** Frames between keyframes, where the renditions of a ladder need theirs in step. */
  keyframeEvery?: number;
  /** Whether it may be joined to copied frames, whose parameter sets its own must then not replace. */
  besideCopies?: boolean;
  /** The one frame that a still shows. */
  pick?: number;
};

export type Segment = Size & {
  kind: 'segment';
  rate: Rate;
  frames: number;
  shot: Shot;
  /** Makes the whole segment a transition from this shot. */
  transition?: { type: TransitionType; from: Shot };
  /** The timeline's own layers and its captions, over both shots. */
  overlays: Overlay[];
  encoding: PictureEncoding;
};

/** Whole GOPs of a source, taken without decoding. That is quicker than fetching from a cache, so they are never kept. */
export type Copy = { kind: 'copy'; source: string; first: number; frames: number; rate: Rate };

/** In samples from the start of the mix. A crossfade keeps the power of two sounds even, and a ramp is linear. */
export type Fade = { type: 'in' | 'out'; start: number; length: number; shape: 'ramp' | 'crossfade' };

/** A stretch of a source's sound. `from` is seconds into the source; `start` and `length` are samples of the mix. */
export type Clip = {
  source: string;
  from: number;
  speed: number;
  start: number;
  length: number;
  volume: number;
  fades: Fade[];
  ducked: boolean;
  /** Repeats after this many samples. */
  period?: number;
};

export type Mix = { sampleRate: number; channels: 1 | 2; length: number; clips: Clip[] };
export type SoundEncoding = { codec: SoundCodec; quality: Quality };
export type Soundtrack = { kind: 'soundtrack'; mix: Mix; loudness?: number; encoding: SoundEncoding };

/** A search for the pauses in part of a source. Its answer comes before the rest of the plan. */
export type SilenceSearch = Range & { kind: 'silences'; source: string };

export type Work = Segment | Soundtrack | SilenceSearch;
