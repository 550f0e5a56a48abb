/** The limits that an operator sets. */
export type Limits = {
  videoPixels: number;
  outputSeconds: number;
  scenes: number;
  speechCharacters: number;
  variants: number;
};

/** The fixed limits, which keep the API and the workers within their memory. `reference/limit-notes.ts` explains each. */
export const MOST = {
  sourceSeconds: 7 * 24 * 3600,
  packets: 100e6,
  keyframes: 2e6,
  streams: 1000,
  channels: 64,
  sampleRate: 768_000,
  soundGapSeconds: 3600,
  textBytes: 16e6,
  fontBytes: 50e6,

  sidePixels: 16_384,
  gifSeconds: 600,
  transitionSeconds: 10,
  layersAtOnce: 40,
  layersInTransition: 200,
  loops: 50_000,
  segments: 100_000,
  overlays: 300_000,
  clips: 50_000,
  mixedHours: 1000,
  listenedHours: 1000,

  cues: 200_000,
  cueCharacters: 5000,
  captionCharacters: 3e6,

  sentences: 100_000,
  textLines: 100_000,
  markdownMarks: 2000,
  markdownLevels: 50,
  nestedLines: 500_000,
  tableCells: 100_000,

  columns: 500,
  columnNameCharacters: 200,
  cellCharacters: 100_000,
  variantCharacters: 20e6,
  variantSegments: 500_000,
} as const;

export const LEAST = { sampleRate: 1000, soundLoopSeconds: 0.01 } as const;
