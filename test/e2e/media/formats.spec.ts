import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, it } from '@jest/globals';
import { folder, photo, plain, write } from './support/make.js';
import { expectNear, hear, probe, watch } from './support/measure.js';
import { render } from './support/studio.js';

const FORMATS = ['mp4', 'webm', 'mov', 'gif', 'hls', 'jpg', 'mp3', 'm4a', 'm4b', 'opus', 'flac', 'wav', 'srt', 'vtt'];
const TITLE = 'Té = "1"; #2 🎬 \\';
const made = {};

beforeAll(async () => {
  const subtitles = write('a.srt', '1\n00:00:00,500 --> 00:00:01,500\nHello\n');
  const scenes = [
    { source: plain(), to: 1.52, chapter: TITLE, subtitles },
    // One frame: a segment too short to have reordered frames of its own.
    { source: plain(), from: 1.52, to: 1.56, chapter: 'Second' },
    { source: plain(), from: 1.56 },
  ];
  const metadata = {
    title: TITLE,
    artist: 'An artist',
    album: 'An album',
    date: '2027',
    description: 'Two\nlines',
    cover: photo(),
  };
  const outputs = FORMATS.map((format) => ({ format, metadata, ...(format === 'jpg' && { at: 2.5 }) }));
  const { paths, job } = await render({ scenes, captions: { burn: false } }, outputs);
  FORMATS.forEach((format, index) => (made[format] = { ...job.outputs[index], path: paths[index] }));
  execFileSync('tar', ['-xf', made.hls.path, '-C', folder]);
  made.hls.path = join(folder, 'master.m3u8');
});

it.each([
  ['mp4', 'h264'],
  ['webm', 'vp9'],
  ['mov', 'prores'],
  ['hls', 'h264'],
])('%s has every frame, in %s', (format, codec) => {
  const { frames } = watch(made[format].path);
  expect([probe(made[format].path).video.codec_name, frames.length]).toEqual([codec, 100]);
  expect([24, 25, 49, 50, 74, 75].map((n) => frames[n].color())).toEqual([
    'red',
    'green',
    'green',
    'blue',
    'blue',
    'yellow',
  ]);
});

it.each([
  ['mp4', 'aac'],
  ['webm', 'opus'],
  ['mov', 'pcm_s16le'],
  ['mp3', 'mp3'],
  ['m4a', 'aac'],
  ['m4b', 'aac'],
  ['opus', 'opus'],
  ['flac', 'flac'],
  ['wav', 'pcm_s16le'],
])('%s has its sound on time, in %s', (format, codec) => {
  const sound = hear(made[format].path);
  expect(probe(made[format].path).audio.codec_name).toBe(codec);
  expectNear([sound.level(800, 1, 1.02), sound.level(800, 1.98, 2), sound.level(1600, 3, 3.02)], [-15, -15, -15], 1);
  expectNear(sound.duration, 4, 0.022);
});

it.each(['mp4', 'mp3', 'm4a', 'm4b', 'opus', 'flac'])('%s has tags, chapters and a cover', (format) => {
  const { format: file, audio, chapters, streams } = probe(made[format].path);
  expect({ ...audio.tags, ...file.tags }).toMatchObject({
    title: TITLE,
    artist: 'An artist',
    album: 'An album',
    date: '2027',
    comment: 'Two\nlines',
  });
  expect(chapters.map(({ start_time, tags }) => [Number(start_time), tags.title])).toEqual([
    [0, TITLE],
    [1.52, 'Second'],
  ]);
  expect(streams.filter(({ disposition }) => disposition.attached_pic)).toMatchObject([
    { codec_name: 'mjpeg', width: 320 },
  ]);
});

it('mp4 has its index first, and evenly spaced frames from zero', () => {
  const bytes = readFileSync(made.mp4.path);
  expect(bytes.indexOf('moov')).toBeLessThan(bytes.indexOf('mdat'));
  const times = execFileSync('ffprobe', [
    '-v',
    'fatal',
    '-select_streams',
    'v:0',
    '-show_entries',
    'frame=pts',
    '-of',
    'csv=p=0',
    made.mp4.path,
  ]);
  expect(String(times).match(/\d+/g).map(Number)).toEqual(Array.from({ length: 100 }, (_, n) => n * 512));
});

it('gif moves, and jpg shows the frame at its time', () => {
  const { frames } = watch(made.gif.path);
  expect([frames[0].color(), frames.at(-1).color(), watch(made.jpg.path).frames[0].color()]).toEqual([
    'red',
    'yellow',
    'blue',
  ]);
  expectNear(probe(made.gif.path).duration, 4, 0.1);
});

it('srt and vtt hold the captions', () => {
  expect(readFileSync(made.srt.path, 'utf8')).toBe('1\n00:00:00,500 --> 00:00:01,500\nHello\n');
  expect(readFileSync(made.vtt.path, 'utf8')).toBe('WEBVTT\n\n1\n00:00:00.500 --> 00:00:01.500\nHello\n');
});

it('each output says what it is', () => {
  expect(made.mp4).toMatchObject({
    name: 'render.mp4',
    mimeType: 'video/mp4',
    duration: 4,
    width: 320,
    height: 240,
    loudness: expect.any(Number),
  });
  expect(made.hls).toMatchObject({ name: 'render.tar', mimeType: 'application/x-tar' });
});
