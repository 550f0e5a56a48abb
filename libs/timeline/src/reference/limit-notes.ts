import { LEAST, type MOST } from '../limits.js';

/** What each fixed limit counts. */
export const LIMIT_NOTES: Record<keyof typeof MOST, string> = {
  sourceSeconds: 'Seconds that a source lasts. `inspect_media` measures as much of it at once as an output may last.',
  packets: 'Packets in a source.',
  keyframes: 'Keyframes in a source, counting two a second at most.',
  streams: 'Streams in a source. Each tile of a HEIC is one.',
  channels: 'Channels in a source’s sound.',
  sampleRate: `Samples a second in a source’s sound, from ${LEAST.sampleRate} up.`,
  soundGapSeconds: 'Seconds that a source’s sound stops for, or starts after its picture.',
  textBytes: 'Bytes in subtitles, a script or a CSV.',
  fontBytes: 'Bytes in a font.',

  sidePixels: 'Pixels along a side of an output or a layer. Neither may have more pixels than a video frame.',
  gifSeconds: 'Seconds in a `gif`.',
  transitionSeconds: 'Seconds in a transition.',
  layersAtOnce: 'Layers that show at once. A video counts as 3.',
  layersInTransition: 'Layers and captions during one transition, counted the same way.',
  loops: 'Times that video layers loop, all together.',
  segments: '[Segments](rendering.md#segments-and-the-cache) of all outputs. A day of 1080p30 has 10,800.',
  overlays:
    'Layers and captions, counted in each segment that shows them. A long text counts as several, a waveform as its clips, and a redaction as a quarter.',
  clips: `Clips of sound: one for each cut, each \`audio\`, and each round of a loop over a minute long. A loop needs ${LEAST.soundLoopSeconds} s or more.`,
  mixedHours: 'Hours of `audio`, narration and layers’ sound, added up.',
  listenedHours: 'Hours that `removeSilence` and captions from `speech` listen to, added up.',

  cues: 'Captions in a file or a timeline.',
  cueCharacters: 'Characters of captions that show at once.',
  captionCharacters: 'Characters in a timeline’s captions.',

  sentences: 'Sentences to speak.',
  textLines: 'Lines in Markdown or a CSV. Empty rows at a CSV’s end are not counted.',
  markdownMarks: 'Marks of emphasis, code and links in a paragraph of Markdown.',
  markdownLevels: 'Levels of lists and quotes in Markdown, counting two columns of marks and indentation as one.',
  nestedLines: 'Lines of Markdown times its levels.',
  tableCells: 'Cells in Markdown’s tables.',

  columns: 'Columns of `variants`.',
  columnNameCharacters: 'Characters in a column’s name.',
  cellCharacters: 'Characters in a cell.',
  variantCharacters: 'Characters in all rows’ requests, filled in.',
  variantSegments: 'Segments of all rows. Those that differ, and their sentences, have the limits above.',
};
