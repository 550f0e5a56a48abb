import { expect, it } from '@jest/globals';
import { AppError } from '@renderhall/errors';
import * as fc from 'fast-check';
import { looksLikeSubtitles, parseSubtitles } from './subtitles.js';

const SEEDED = { seed: 20_270_102, numRuns: 300 };

const line = fc.constantFrom('Hello', 'Q&A <live>', '42', '{name}', 'مرحبا 🎬', '- Yes\\No');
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
  await fc.assert(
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
    SEEDED,
  );
});

it('answers anything else with cues or a refusal that names the file', async () => {
  const piece = fc.oneof(
    fc.string(),
    fc.constantFrom('\n', '\n\n', '1', '00:00:01,000 --> 00:00:02,000', ' --> ', 'WEBVTT', '<i'),
  );
  await fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      let isRight;
      try {
        isRight = parseSubtitles('a.srt', pieces.join('')).every(({ start, end, text }) => end > start && text !== '');
      } catch (error) {
        isRight = error instanceof AppError && error.message.startsWith('a.srt cannot be read');
      }
      expect(isRight).toBe(true);
    }),
    SEEDED,
  );
});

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
