import { describe, expect, it } from '@jest/globals';
import { dryRun, planInspection, rowsOf, Sources } from './index.js';
import { FILES, LIMITS, planOf } from './testing/sources.js';

// Without its limit, each of these would take minutes or gigabytes.

const times = (length, item) => Array.from({ length }, (_, n) => (typeof item === 'function' ? item(n) : item));
const over = (message) =>
  expect.objectContaining({ code: 'LIMIT_EXCEEDED', message: expect.stringContaining(message) });
const DAY = { duration: 86_400 };

describe('a timeline', () => {
  const loop = { source: 'blink.gif', loop: true };
  const music = { source: 'music.mp3', loop: true };
  const flashes = times(300, (n) => ({ text: 'a', start: n / 30, duration: 0.03 }));

  it.each([
    ['lasts days at a tiny speed', { scenes: [{ source: 'week.mp4', to: 9000, speed: 0.1 }] }, 'would last 90000 s'],
    ['loops a tiny video', { scenes: [{ ...DAY, layers: [loop] }] }, '50000 loops'],
    ['loops it in many scenes', { scenes: times(2000, { duration: 40, layers: [loop] }) }, '50000 loops'],
    ['loops many long sounds', { scenes: [DAY], audio: times(2000, music) }, '1000 hours of sound mixed'],
    ['has many sounds', { scenes: times(600, { audio: times(100, { source: 'music.mp3' }) }) }, '50000 clips'],
    ['has many layers all day', { scenes: [DAY], layers: times(40, { source: 'photo.jpg' }) }, '300000 layers'],
    ['has long texts all day', { scenes: [DAY], layers: times(2, { text: 'a'.repeat(5000) }) }, '300000 layers'],
    [
      'hides layers in a transition',
      { scenes: [{ duration: 10, transition: { duration: 10 }, layers: flashes }] },
      '200 layers show in scenes[0].transition',
    ],
    [
      'repeats many captions',
      { scenes: times(100, { source: 'long.mp4', subtitles: 'chatter.srt' }) },
      '200000 captions',
    ],
    [
      'repeats long captions',
      { scenes: times(100, { source: 'long.mp4', subtitles: 'wordy.srt' }) },
      'characters of captions',
    ],
    ['piles captions up', { scenes: [{ duration: 600 }], captions: { source: 'piled.srt' } }, 'captions'],
    [
      'searches weeks for silence',
      { scenes: times(9, { source: 'week.mp4', removeSilence: true, duration: 1 }) },
      '1512 hours of sound',
    ],
    ['is too large', { width: 8192, height: 8192, scenes: [{}] }, 'outputs[0] is 8192x8192'],
    [
      'enlarges a layer without end',
      { scenes: [{ layers: [{ source: 'thread.png', width: 100 }] }] },
      'scenes[0].layers[0] is 100x400000',
    ],
    [
      'gives text endless room',
      { scenes: [{ layers: [{ text: 'a', width: 16_000, height: 16_000 }] }] },
      'is 16000x16000',
    ],
    ['has an endless waveform', { scenes: [{ layers: [{ waveform: true, width: 30_000 }] }] }, '16384 pixels a side'],
    ['has a long transition', { scenes: [{ duration: 20, transition: { duration: 11 } }] }, 'the limit is 10 s'],
  ])('that %s is refused', (_, timeline, message) => {
    expect(() => planOf(timeline)).toThrow(over(message));
  });

  it.each([
    [
      'many segments',
      { fps: 240, width: 7680, height: 4320, scenes: [DAY] },
      times(16, { format: 'hls' }),
      '100000 segments',
    ],
    ['a long GIF', { scenes: [{ duration: 601 }] }, [{ format: 'gif' }], 'the limit is 600 s'],
    ['a thread of a picture', { width: 16, height: 8192, scenes: [{}] }, [{ width: 60 }], '16384 pixels a side'],
  ])('that makes %s is refused', (_, timeline, outputs, message) => {
    expect(() => planOf(timeline, outputs)).toThrow(over(message));
  });

  it.each([
    [{ scenes: [{}], audio: [{ ...music, from: 99.9999 }] }, 'a loop needs 0.01 s'],
    [{ scenes: [{ source: 'long.mp4', speed: 1e-9 }] }, 'scenes[0].speed is 1e-9'],
    [{ fps: 1e6, scenes: [{}] }, 'fps is 1000000'],
    [{ scenes: [{ layers: times(501, { text: 'a' }) }] }, 'scenes[0].layers is a list of 501'],
    [{ scenes: [{ redact: times(201, {}) }] }, 'scenes[0].redact'],
    [{ scenes: [{ layers: [{ text: 'a'.repeat(5001) }] }] }, 'scenes[0].layers[0].text is 5001 characters'],
    [{ scenes: [{ background: `${' '.repeat(1e6)}red` }] }, 'scenes[0].background is 1000003 characters'],
    [{ scenes: [{ source: 'a\0' }] }, 'Remove the NUL'],
  ])('with value %# out of range is refused', (timeline, message) => {
    expect(() => planOf(timeline)).toThrow(message);
  });

  it('that gives text under a pixel of room gets one', () => {
    const [[{ shot }]] = planOf({ scenes: [{ layers: [{ text: 'a', width: 0.1, height: 1e-9 }] }] }).batches;
    expect(shot.overlays[0].content.card.room).toEqual({ width: 1, height: 1 });
  });

  it('of a whole day, as a ladder with a logo and music, is within them', () => {
    const timeline = {
      scenes: [{ source: 'week.mp4', ...DAY }],
      layers: [{ source: 'photo.jpg', width: 99 }],
      audio: [music],
    };
    expect(planOf(timeline, [{ format: 'hls' }]).outputs[0].tracks.map(({ segments }) => segments.length)).toEqual(
      times(4, 10_800),
    );
  });
});

it('inspects a source that lasts days only in parts', () => {
  const inspect = (rest) => planInspection({ source: 'week.mp4', ...rest }, new Sources(FILES), LIMITS);
  expect(() => inspect({})).toThrow(over('Give from and to'));
  const stamps = inspect({ at: [61.5, 3600, 90_000] }).frames.map(
    ({ segment }) => segment.shot.overlays[0].content.card.text,
  );
  expect(stamps).toEqual(['1:01.50', '1:00:00.00', '25:00:00.00']);
});

it.each(
  [
    ['a'.repeat(2e6 + 1), '2000001 characters'],
    ['A! '.repeat(100_001), '100001 sentences'],
    ['# a\n'.repeat(2001), '2001 headings'],
    ['- a\n'.repeat(400_000), '100000 lines'],
    ['*a '.repeat(50_000), '2000 Markdown marks'],
    ['>'.repeat(50_000), '50 levels'],
    ['1) +\t'.repeat(50_000), '50 levels'],
    [times(1000, (n) => `${'  '.repeat(n)}- a`).join('\n'), '50 levels'],
    ['- '.repeat(40) + 'a\n'.repeat(90_000), 'lines times levels'],
    [`${'|a'.repeat(1000)}\n${'|-'.repeat(1000)}\n${'a\n'.repeat(90_000)}`, '100000 cells'],
  ].map(([text, message]) => [message, text]),
)('refuses to speak %s', (message, text) => {
  expect(() => dryRun({ tool: 'speak', request: { text } }, FILES, LIMITS)).toThrow(over(message));
});

describe('variants', () => {
  const rowsIn = (variants, scenes = 1) => {
    const csv = { name: 'rows.csv', sha256: '', media: { kind: 'text', text: variants } };
    const timeline = { scenes: times(scenes, { layers: [{ text: '{{a}}' }] }) };
    const request = { timeline, variants: typeof variants === 'string' ? 'rows.csv' : variants };
    return rowsOf({ tool: 'render', request }, new Sources(new Map([['rows.csv', csv]])), LIMITS);
  };

  it.each([
    ['1001 rows', () => rowsIn(`a${'\nb'.repeat(1001)}`)],
    ['100000 lines', () => rowsIn(`a,b,c${'\n,'.repeat(5e6)}x`)],
    ['20001 columns', () => rowsIn(`a,${times(20_000, String).join()}${'\nb'.repeat(1000)}`)],
    ['1001 columns', () => rowsIn(times(1000, (n) => ({ a: 'b', [n]: 'c' })))],
    ['in a column’s name', () => rowsIn(`a,b${'\u0301\u0316'.repeat(2e5)}\nb`)],
    ['Row 2 of rows.csv has a cell', () => rowsIn(`a\nb\n${'c'.repeat(100_001)}`)],
    ['Filled in, the variants have', () => rowsIn(times(1000, { a: 'b' }), 2000)],
  ])('are refused for %s', (message, read) => expect(read).toThrow(over(message)));

  it('may end in a spreadsheet’s million empty rows', () => {
    expect(rowsIn(`a;b\r\nAda;\r\n${';\r\n'.repeat(1e6)}`)).toEqual([{ a: 'Ada', b: '' }]);
  });
});
