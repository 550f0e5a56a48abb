import { describe, expect, it } from '@jest/globals';
import { dryRun } from '../index.js';
import { FILES, LIMITS, planOf, segmentsOf } from '../testing/sources.js';

const lengths = (timeline) => planOf(timeline).scenes.map(({ duration }) => Number(duration.toFixed(2)));
const codes = (timeline, outputs?) => planOf(timeline, outputs).warnings.map(({ code }) => code);
const voice = { source: 'voice.wav' };

describe('a scene’s length', () => {
  it('is its duration or to, else its narration, else the rest of its source, else 4 s', () => {
    const scenes = [
      { source: 'take2.mov', duration: 2, narration: voice },
      { source: 'long.mp4', from: '1:00', to: '1:06', speed: 2 },
      { source: 'long.mp4', narration: voice },
      { source: 'take2.mov', from: 0.6 },
      { source: 'photo.jpg' },
    ];
    expect(lengths({ scenes })).toEqual([2, 3, 12, 9, 4]);
  });

  it('is a share of the timeline’s narration, and short footage passes the rest on', () => {
    const scenes = [{ duration: 3 }, { source: 'mute.mp4' }, { source: 'photo.jpg', transition: { duration: 1 } }, {}];
    expect(lengths({ scenes, narration: voice })).toEqual([3, 2, 4, 4]);
    expect(planOf({ scenes, narration: voice }).duration).toBe(12);
  });

  it('is exact to the sample when there is no picture, and keeps mono 44.1 kHz sound as it is', () => {
    const { mix } = planOf({ scenes: [{ source: 'voice.wav', to: 1.2345 }] }, [{ format: 'wav' }]).outputs[0]
      .soundtrack;
    expect(mix).toMatchObject({ sampleRate: 44_100, channels: 1, length: 54_441 });
  });
});

describe('re-editing', () => {
  const changed = (before, after) => {
    const known = new Set(segmentsOf(before).map((segment) => JSON.stringify(segment)));
    return segmentsOf(after)
      .filter((segment) => !known.has(JSON.stringify(segment)))
      .map(({ frames }) => frames);
  };
  const clip = { source: 'long.mp4', from: 3, to: 60 };
  const logo = [{ source: 'photo.jpg', width: '10%' }];

  it('changes only the scene whose title changed', () => {
    const titled = (text) => ({ scenes: [{ duration: 3, layers: [{ text }] }, clip] });
    expect(changed(titled('Spring'), titled('Summer'))).toEqual([90]);
  });

  it('changes only the edge when a trim moves', () => {
    expect(changed({ scenes: [clip] }, { scenes: [{ ...clip, from: 4.5 }] })).toEqual([105]);
  });

  it('changes nothing after an inserted scene, under a logo too', () => {
    expect(changed({ scenes: [clip], layers: logo }, { scenes: [{ duration: 1.7 }, clip], layers: logo })).toEqual([
      51,
    ]);
  });

  it('makes a long still from one segment, repeated', () => {
    const segments = segmentsOf({ scenes: [{ source: 'photo.jpg', duration: 800 }] });
    expect([segments.length, new Set(segments.map((each) => JSON.stringify(each))).size]).toEqual([100, 1]);
  });
});

describe('outputs', () => {
  const outputsOf = (outputs) => planOf({ scenes: [{ source: 'take2.mov' }] }, outputs).outputs;

  it('get even sizes and names of their own', () => {
    const outputs = outputsOf([
      {},
      { height: 480 },
      { width: 1081, height: 1921 },
      { name: 'a.MP3' },
      { name: 'b', format: 'wav' },
    ]);
    expect(outputs.map(({ name, format }) => `${format} ${name}`)).toEqual([
      'mp4 render-1920x1080.mp4',
      'mp4 render-852x480.mp4',
      'mp4 render-1080x1920.mp4',
      'mp3 a.MP3',
      'wav b.wav',
    ]);
  });

  it('make a ladder from the output’s size down', () => {
    expect(outputsOf([{ format: 'hls' }])[0].tracks.map(({ height }) => height)).toEqual([1080, 720, 480, 360]);
  });

  it('share one batch for each stretch, and one for sound', () => {
    const { batches } = planOf({ scenes: [{ source: 'take2.mov' }] }, [
      {},
      { width: 1080, height: 1920 },
      { format: 'mp3' },
    ]);
    expect(batches.map((batch) => `${batch.length} ${batch[0].kind}`)).toEqual([
      '3 soundtrack',
      '2 segment',
      '2 segment',
    ]);
  });
});

describe('subtitles', () => {
  const cuesOf = (scenes, captions?) =>
    planOf({ scenes, captions }, [{ format: 'srt' }]).outputs[0].cues.map(({ start, end, text }) => [
      Number(start.toFixed(2)),
      Number(end.toFixed(2)),
      text,
    ]);
  const talk = { source: 'take2.mov', subtitles: 'talk.srt' };

  it('follow trims, removed silence and speed', () => {
    expect(cuesOf([{ duration: 10 }, { ...talk, from: 2, removeSilence: true, speed: 2 }])).toEqual([
      [10, 10.5, 'one two three four five'],
      [11.5, 12.5, 'after the pause'],
    ]);
  });

  it('that overlap take turns in a track, which can hold one at a time', () => {
    const [{ cues }] = planOf({
      scenes: [{ duration: 0.03 }],
      fps: 100,
      captions: { source: 'piled.srt', burn: false },
    }).outputs;
    expect(cues.map(({ start, end, text }) => [start, end, text])).toEqual([
      [0, 0.01, 'so'],
      [0.01, 0.02, 'so\nso'],
      [0.02, 0.03, 'so\nso\nso'],
    ]);
  });

  it('split evenly at maxWords', () => {
    expect(cuesOf([{ ...talk, to: 4 }], { maxWords: 4 }).map(([, , text]) => text)).toEqual([
      'one two three',
      'four five',
    ]);
  });
});

it.each([
  ['BARS_ADDED', { width: 1920, height: 1080, scenes: [{ source: 'upright.mp4' }] }],
  ['SOURCE_UPSCALED', { width: 1920, scenes: [{ source: 'mute.mp4' }] }],
  ['AUDIO_CUT_OFF', { scenes: [{}], audio: [{ source: 'music.mp3' }] }],
  ['AUDIO_CUT_OFF', { scenes: [{ duration: 3, narration: voice }] }],
  ['LAST_FRAME_HELD', { scenes: [{ source: 'take2.mov', narration: voice }] }],
  ['TEXT_DOES_NOT_FIT', { scenes: [{ layers: [{ text: 'word '.repeat(400) }] }] }],
  ['LAYER_OFF_FRAME', { scenes: [{ layers: [{ source: 'photo.jpg', x: 5000, y: 0, width: 100 }] }] }],
])('warns of %s', (code, timeline) => {
  expect(codes(timeline)).toEqual([code]);
});

it('does not warn of what was asked for', () => {
  const scenes = [{ source: 'upright.mp4', fit: 'contain' }];
  expect(codes({ width: 1920, height: 1080, scenes, audio: [{ source: 'music.mp3', fadeOut: 2 }] })).toEqual([]);
});

it.each([
  [[{}, {}, { source: 'take2.mov', from: 14 }], 'scenes[2].from is 14 s, but take2.mov is 9.6 s long.'],
  [
    [{ source: 'take2.mov', from: 8, duration: 3 }],
    'scenes[0].duration is 3 s, but take2.mov is 9.6 s long, which leaves this scene 1.6 s at most.',
  ],
  [[{ source: 'take2.mov', from: 5, to: 2 }], 'scenes[0].to is 2 s, but from is 5 s.'],
  [[{ duraton: 3 }], 'scenes[0].duraton is unknown. Did you mean "duration"?'],
  [[{ src: 'take2.mov' }], 'scenes[0].src is unknown. Did you mean "source"?'],
  [[{ duration: '1:75' }], 'scenes[0].duration is "1:75". Use seconds above 0'],
  [[{ fit: 'fill' }], 'scenes[0].fit is "fill". Use contain, cover, blur.'],
  [[{ background: 'blurple' }], 'scenes[0].background is "blurple". Use a CSS colour'],
  [[{ source: 'talk.srt' }], 'scenes[0].source must be video or a still or sound, but talk.srt is subtitles.'],
  [[{ audio: [{ source: 'mute.mp4' }] }], 'scenes[0].audio[0].source must have sound, but mute.mp4 has none.'],
  [[{ layers: [{ text: 'a', start: 5 }] }], 'scenes[0].layers[0].start is 5 s, but its scene lasts 4 s.'],
  [[{ layers: [{ text: 'a', source: 'photo.jpg' }] }], 'scenes[0].layers[0] has both text and source.'],
  [
    [{}, { duration: 0.8, transition: {} }, { transition: {} }],
    'scenes[1] lasts 0.8 s, but the transitions into and out of it take 1 s.',
  ],
  [
    [{ source: 'photo.jpg', crop: { x: 5000, y: 0, width: 9, height: 9 } }],
    'scenes[0].crop lies outside photo.jpg, which is 4000x3000.',
  ],
  [[{ duration: 90_000 }], 'the limit is 86400 s'],
  [Array.from({ length: 2001 }, () => ({})), 'scenes has 2001 items, and the limit is 2000.'],
  [[{ layers: Array.from({ length: 41 }, () => ({ text: 'a' })) }], 'more than 40 layers show at once'],
])('refuses mistake %# by its path', (scenes, message) => {
  expect(() => planOf({ scenes })).toThrow(message);
});

describe('a dry run', () => {
  const dry = (scenes) => dryRun({ tool: 'render', request: { timeline: { scenes } } }, FILES, LIMITS);

  it('gives the times, marking those that a search for silence will change', () => {
    expect(dry([{ duration: 2 }, { source: 'take2.mov', removeSilence: true, transition: {} }])).toMatchObject({
      duration: 11.1,
      scenes: [
        { start: 0, duration: 2, estimated: false },
        { start: 1.5, duration: 9.6, estimated: true },
      ],
      estimate: { seconds: expect.any(Number), costUsd: 0 },
    });
  });

  it('gives null for what depends on a file that it has not seen', () => {
    const { duration, scenes } = dry([{ source: 'new.mp4', to: 3 }, { source: 'new.mp4' }, { source: 'take2.mov' }]);
    expect([duration, ...scenes.map((scene) => [scene.start, scene.duration])]).toEqual([
      null,
      [0, 3],
      [3, null],
      [null, 9.6],
    ]);
  });
});
