import { checkRequest, parseArguments, plan, RenderRequest, Sources, toRate } from '../index.js';

export const LIMITS = {
  videoPixels: 8192 * 4320,
  outputSeconds: 86_400,
  scenes: 2000,
  speechCharacters: 2e6,
  variants: 1000,
};

const picture = (width, height) => ({
  width,
  height,
  frame: { width, height },
  stream: '0',
  decoding: [],
  alpha: false,
  interlaced: false,
  color: { matrix: 'bt709', range: 'tv', primaries: 'bt709', transfer: 'bt709' },
});
const sound = (duration, channels = 2, sampleRate = 48_000) => ({ streams: [1], channels, sampleRate, duration });

function video(duration, width, height, fps, withSound = true) {
  const footage = {
    ...picture(width, height),
    rate: toRate(fps),
    duration,
    lastFrameAt: duration - 1 / fps,
    keyframes: [0],
  };
  return { kind: 'video', origin: 0, duration, picture: footage, sound: withSound ? sound(duration) : undefined };
}

/** With a keyframe every 47 frames. */
function copyable({ picture: footage, ...rest }) {
  const gops = Array.from({ length: 382 }, (_, n) => [n * 47, 47]);
  const coded = { family: 'camera', bitsPerSecond: 12e6, gops };
  return { ...rest, picture: { ...footage, coded, keyframes: gops.map(([start]) => start / 30) } };
}

const subtitles = (length, cueAt) => ({ kind: 'subtitles', cues: Array.from({ length }, (_, n) => cueAt(n)) });

const media = {
  'long.mp4': video(600, 1920, 1080, 30),
  'camera.mp4': copyable(video(600, 1920, 1080, 30)),
  'take2.mov': video(9.6, 1920, 1080, 30),
  'upright.mp4': video(20, 1080, 1920, 29.97),
  'mute.mp4': video(2, 640, 360, 25, false),
  'blink.gif': video(0.04, 32, 32, 25, false),
  'week.mp4': copyable(video(604_800, 1920, 1080, 30)),
  'thread.png': { kind: 'still', picture: picture(2, 8000) },
  'chatter.srt': subtitles(100_000, (n) => ({ start: n / 200, end: (n + 1) / 200, text: 'so' })),
  'piled.srt': subtitles(5000, (n) => ({ start: n / 100, end: 500, text: 'so' })),
  'wordy.srt': subtitles(500, (n) => ({ start: n, end: n + 1, text: 'so '.repeat(1600) })),
  'photo.jpg': { kind: 'still', picture: picture(4000, 3000) },
  'music.mp3': { kind: 'audio', origin: 0, duration: 100, sound: sound(100) },
  'voice.wav': { kind: 'audio', origin: 0, duration: 12, sound: sound(12, 1, 44_100) },
  'talk.srt': {
    kind: 'subtitles',
    cues: [
      { start: 1, end: 3, text: 'one two three four five' },
      { start: 4.2, end: 4.8, text: 'cut out' },
      { start: 6, end: 8, text: 'after the pause' },
    ],
  },
};

/** Each file's name stands in for its digest. */
export const FILES = new Map(Object.entries(media).map(([name, each]) => [name, { name, sha256: name, media: each }]));

/** Every source is silent from 4 s to 5 s of each 10. */
const silences = ({ from, to }) =>
  Array.from({ length: 60 }, (_, index) => ({ from: index * 10 + 4, to: index * 10 + 5 })).filter(
    (gap) => gap.from > from && gap.to < to,
  );

export function planOf(timeline, outputs?) {
  const job = { tool: 'render', request: parseArguments(RenderRequest, { timeline, outputs }) } as const;
  checkRequest(job, LIMITS);
  return plan(job, new Sources(FILES, silences), LIMITS);
}

export const segmentsOf = (timeline, outputs?) => planOf(timeline, outputs).outputs[0].tracks[0].segments;
