import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fuzz, jumbleOf, unlessRefused } from '../../../timeline/src/testing/fuzz.js';
import { looksLikeSubtitles, parseSubtitles } from './subtitles.js';

const line = fc.constantFrom(
  'Hello',
  'Q&A <live>',
  '42',
  'NOTE THE TIME',
  '10:30 -> 11:00',
  '{name}',
  'مرحبا 🎬',
  '- Yes\\No',
);
const cue = fc.record({
  start: fc.nat(86_000_000),
  length: fc.integer({ min: 1, max: 9000 }),
  lines: fc.array(line, { minLength: 1, maxLength: 3 }),
});

it('reads back any cues, however the file is saved', async () => {
  const saving = fc.record({
    isVtt: fc.boolean(),
    newline: fc.constantFrom('\n', '\r\n', '\r', ' \n'),
    gap: fc.constantFrom('\n', '\n\n'),
  });
  await fuzz(
    fc.property(fc.array(cue, { minLength: 1 }), saving, (cues, { isVtt, newline, gap }) => {
      const time = (ms) =>
        new Date(ms)
          .toISOString()
          .slice(11, 23)
          .replace('.', isVtt ? '.' : ',');
      const blocks = cues.map(
        ({ start, length, lines }, index) =>
          `${index + 1}\n${time(start)} --> ${time(start + length)}\n${lines.join('\n')}\n`,
      );
      const text = [...(isVtt ? ['WEBVTT\n'] : []), ...blocks].join(gap).replaceAll('\n', newline);
      expect(looksLikeSubtitles(text)).toBe(true);
      expect(parseSubtitles('a', text)).toEqual(
        cues.map(({ start, length, lines }) => ({
          start: start / 1000,
          end: (start + length) / 1000,
          text: lines.join('\n'),
        })),
      );
    }),
  );
});

it('answers anything else with cues that can be stored and written, or a refusal', async () => {
  const times = [
    '\n00:00:01,000 --> 00:00:02,000\n',
    '\n00:01.000 --> 00:09.000\n',
    ' --> ',
    '<00:01.500>',
    '9'.repeat(400),
  ];
  const body = jumbleOf(
    ...times,
    '\n',
    '\n\n',
    '\r',
    ' ',
    '1',
    'a',
    '<i>',
    '<i',
    '{\\',
    '}',
    '&#10;',
    '&#0;',
    '&#xd800;',
  );
  await fuzz(
    fc.property(fc.constantFrom('', 'WEBVTT\n'), body, (head, rest) => {
      const cues = unlessRefused(() => parseSubtitles('a.srt', head + rest.replaceAll('\0', ''))) ?? [];
      const isFit = ({ start, end, text }) =>
        end > start && end < 1e8 && text.isWellFormed() && !/^$|\n\n|\0/.test(text);
      expect(cues.filter((each) => !isFit(each))).toEqual([]);
    }),
  );
});

it.each([
  '00:00:02,500-->00:00:03,000',
  '0:0:2.5  -->  0:0:3',
  '00:00:02:500 -> 00:00:03:000  X1:40 X2:600',
  '\n00:00:02,500\t-->\t00:00:03,000\n',
])('reads the times %j', (times) => {
  expect(parseSubtitles('a.srt', `1\n00:00:01,000 --> 00:00:02,000\nOne\n\n2\n${times}\nTwo`)).toEqual([
    { start: 1, end: 2, text: 'One' },
    { start: 2.5, end: 3, text: 'Two' },
  ]);
});

const CUE = '00:00:01,000 --> 00:00:02,000\n';

it.each([
  ['line 3 is "00:00:03,000 --> soon"', `${CUE}One\n00:00:03,000 --> soon\nTwo`],
  ['has 200001 cues', CUE.repeat(200_001)],
  ['has a cue of 5999999 characters at line 1', CUE + '<b {\\ '.repeat(1e6)],
])('refuses subtitles where %s', (message, text) => expect(() => parseSubtitles('a.srt', text)).toThrow(message));

it('keeps the times that WebVTT gives its words', () => {
  const vtt = 'WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ann> Salt &amp; <00:01.800><c>sea</c> <00:00:02.500>air';
  expect(parseSubtitles('talk.vtt', vtt)).toEqual([
    {
      start: 1,
      end: 3,
      text: 'Salt & sea air',
      marks: [
        [7, 1.8],
        [11, 2.5],
      ],
    },
  ]);
});
