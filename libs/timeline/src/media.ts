import { countBefore } from './search.js';

/** Frames a second, as a fraction. */
export type Rate = { num: number; den: number };
export type Size = { width: number; height: number };

/** How to read a source's picture. `width` and `height` are as displayed: upright, with square pixels. */
export type Picture = Size & {
  /** ffmpeg's name for the stream, or for the grid of tiles that a phone's HEIC is. */
  stream: string;
  /** Options that the decoder needs to give the whole picture. */
  decoding: string[];
  /** The upright size of a decoded frame, whose pixels may not be square. */
  frame: Size;
  alpha: boolean;
  interlaced: boolean;
  /** In ffmpeg's words, with what the file leaves unsaid filled in as players do. */
  color: { matrix: string; range: 'tv' | 'pc'; primaries: string; transfer: string };
};

/** The frames of a source that an output could take as they are. */
export type Coded = {
  /** The same for sources whose parameter sets are. */
  family: string;
  bitsPerSecond: number;
  /** In frames from the source's start. */
  gops: [start: number, frames: number][];
};

/** Times are seconds from the source's start. */
export type Footage = Picture & {
  rate: Rate;
  duration: number;
  lastFrameAt: number;
  keyframes: number[];
  coded?: Coded;
};

/** The frame on show at a time may be from long before it, but never from before this keyframe. */
export function keyframeBefore({ keyframes }: Footage, time: number): number {
  return keyframes[countBefore(keyframes, (keyframe) => keyframe <= time + 0.0005) - 1] ?? 0;
}

export type Sound = {
  /** One stream, or the two mono streams that broadcast files keep left and right in. */
  streams: number[];
  channels: number;
  sampleRate: number;
  duration: number;
  /** Its bit rate, if it is plain AAC that runs from the source's start with no gap, and so can be copied. */
  aacKbps?: number;
};

export type Cue = {
  start: number;
  end: number;
  text: string;
  /** When the words at these places in its text begin, where that is known. */
  marks?: [offset: number, time: number][];
};

type Timed = {
  /** The timestamp inside the file that counts as the source's start. */
  origin: number;
  duration: number;
  /** The length that the header gives, when the file holds much less. */
  claimedDuration?: number;
  /** For text that was voiced here: when each line is said, and the chapter that it starts. */
  lines?: (Cue & { chapter?: string })[];
};

/** All that is known of a file once it has been probed. */
export type Media =
  | (Timed & { kind: 'video'; picture: Footage; sound?: Sound })
  | (Timed & { kind: 'audio'; sound: Sound })
  | { kind: 'still'; picture: Picture }
  | { kind: 'subtitles'; cues: Cue[] }
  | { kind: 'font'; family: string }
  | { kind: 'text'; text?: string };

/** What a caller is told about an asset. */
export type Facts = {
  kind: Media['kind'];
  duration?: number;
  width?: number;
  height?: number;
  fps?: number;
  hasSound?: boolean;
  /** LUFS. Outputs have it, unless they are silent. */
  loudness?: number;
};

/** An asset as the planner sees it. Plans name it by its content, so sending a file again reuses the work done on it. */
export type SourceFile<Kind extends Media['kind'] = Media['kind']> = {
  name: string;
  sha256: string;
  media: Media & { kind: Kind };
};

export type Range = { from: number; to: number };
export type Warning = { code: WarningCode; message: string };

export const WARNINGS = {
  BARS_ADDED: 'A source has another shape than the frame, so bars show.',
  SOURCE_UPSCALED: 'A source is enlarged by more than half, and may look soft.',
  SOURCE_DAMAGED: 'Part of a source is missing or does not decode cleanly.',
  LOUDNESS_MISSED: 'The target loudness cannot be reached without going over the true peak limit.',
  AUDIO_CUT_OFF: 'Sound is cut before its end, with no fade.',
  LAST_FRAME_HELD: 'Narration outlasts a scene’s footage.',
  TEXT_DOES_NOT_FIT: 'Text was made smaller, or cut, to fit its room.',
  GLYPHS_MISSING: 'No installed font has some of a text’s characters.',
  FONT_MISSING: 'A `fontFamily` is not installed, so the default font is used.',
  LAYER_OFF_FRAME: 'A layer lies outside the frame.',
  METADATA_IGNORED: 'An output’s format has no place for some of its metadata.',
  DRAFT_VOICE: 'Text was spoken by a built-in draft voice.',
  WORDS_NOT_SPOKEN: 'A draft voice left out words that are not in the Latin alphabet.',
  WORD_TIMES_ESTIMATED: 'The transcription server timed no words, so their times are estimated from their lengths.',
  NO_SPEECH: 'No speech was found to transcribe.',
  ROW_FAILED: 'A row of `variants` could not be made. The manifest lists each with its error.',
  NOT_SIGNED: 'An output has no content credentials, though others do. The message says why.',
  OUTPUT_BLACK: 'Every frame of an output is black.',
  OUTPUT_SILENT: 'An output’s sound is silent throughout.',
} as const;
export type WarningCode = keyof typeof WARNINGS;
