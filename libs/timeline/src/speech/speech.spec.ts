import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fuzz, jumbleOf, unlessRefused } from '../testing/fuzz.js';
import { chunksOf, cuesOfWords, joinChunks } from './chunks.js';
import { linesOfMarkdown } from './markdown.js';
import { linesOf, MAX_LINE_CHARACTERS } from './sentences.js';

const texts = (lines) => lines.map(({ text }) => text);
const letters = (text) => text.normalize().replaceAll(/[^\p{L}\p{N}]/gu, '');

describe('lines', () => {
  it.each([
    [
      'Dr. Lee met J. R. Orr at 3.5 knots. So did I. Why?',
      ['Dr. Lee met J. R. Orr at 3.5 knots.', 'So did I.', 'Why?'],
    ],
    ['A line that\r\nwraps\r\n\r\nAnd a paragraph', ['A line that wraps', 'And a paragraph']],
    ['你好。再见！', ['你好。', '再见！']],
    ['* * *\n\n…', []],
  ])('of %j', (text, expected) => expect(texts(linesOf(text))).toEqual(expected));

  it('keep every letter in order, and are never too long', async () => {
    const piece = fc.oneof(
      fc.constantFrom(' ', '. ', ', ', '\n', '\n\n', 'Mr. ', '𠮷'.repeat(150), 'word '.repeat(60)),
      fc.stringMatching(/^[A-Za-zé]{1,9}$/),
    );
    await fuzz(
      fc.property(fc.array(piece, { maxLength: 30 }), (pieces) => {
        const lines = texts(linesOf(pieces.join('')));
        expect(letters(lines.join(''))).toBe(letters(pieces.join('')));
        expect(lines.filter((line) => line.length > MAX_LINE_CHARACTERS || !line.isWellFormed())).toEqual([]);
      }),
    );
  });
});

describe('Markdown', () => {
  it.each([
    [
      '---\ntitle: Tides\n---\nSo **bold**, [linked](https://example.com) ![a gull](gull.png)&amp; `plain`.',
      ['So bold, linked & plain.'],
    ],
    ['Press <Enter><br>now.<!-- not this -->', ['Press <Enter> now.']],
    ['    An indented paragraph.\n\n> A quote.', ['An indented paragraph.', 'A quote.']],
    ['3. Row\n4. Rest\n\n- Eat', ['3. Row', '4. Rest', 'Eat']],
    ['| Port | Tide |\n|-|-|\n| Oban | High |', ['Port, Tide', 'Oban, High']],
  ])('%j is read as its words', (markdown, expected) =>
    expect(texts(linesOfMarkdown(markdown, 'text'))).toEqual(expected),
  );

  it('starts a chapter at each heading', () => {
    const lines = linesOfMarkdown('Before.\n\nThe *End*\n===\n\nAfter.\n\n### Part 2. Ebb', 'text');
    expect(lines.map(({ chapter }) => chapter)).toEqual([undefined, 'The End', undefined, 'Part 2. Ebb', undefined]);
  });

  it('of any kind gives lines that can be voiced and stored, or a refusal', async () => {
    const marks = [
      '\n',
      '\n\n',
      '\r',
      '# ',
      '- ',
      '1. ',
      '> ',
      '    ',
      '|',
      '|-|\n',
      '```',
      '---\n',
      '*',
      '[',
      '](',
      ')',
    ];
    const markdown = jumbleOf(
      ...marks,
      '<b>',
      '<!--',
      '&#0;',
      '&#xd800;',
      '&amp;',
      '\\',
      'Word',
      ' ',
      'word '.repeat(79),
    );
    await fuzz(
      fc.property(markdown, (text) => {
        const lines = unlessRefused(() => linesOfMarkdown(text, 'text')) ?? [];
        const isFit = (said) => said.isWellFormed() && !said.includes('\0') && said.length <= MAX_LINE_CHARACTERS + 12;
        expect(lines.filter(({ text, chapter = '' }) => !letters(text) || !isFit(text) || !isFit(chapter))).toEqual([]);
      }),
    );
  });

  it('with a pile of accents is read with the first few', () => {
    expect(linesOfMarkdown(`x${'\u0316\u0301'.repeat(5e5)}`, 'text')[0].text).toHaveLength(31);
  });
});

describe('a transcript', () => {
  it('has each word once, though neighbouring chunks time it a little differently', async () => {
    const lengths = fc.array(fc.integer({ min: 25, max: 300 }), { minLength: 200, maxLength: 400 });
    await fuzz(
      fc.property(lengths, fc.integer({ min: -10, max: 10 }), (hundredths, jitter) => {
        let clock = 0;
        const words = hundredths.map((length, n) => ({ start: clock, end: (clock += length / 100), text: `${n} ` }));
        const file = { sha256: 'talk', media: { sound: { duration: clock } } };
        const chunks = chunksOf(file as never, { from: 0, to: clock }).map((chunk, index) => {
          const shift = (index % 2) * (jitter / 100);
          const heard = words.filter(({ start, end }) => start >= chunk.from && end <= chunk.to);
          return {
            ...chunk,
            words: heard.map(({ start, end, text }) => ({ start: start + shift, end: end + shift, text })),
          };
        });
        expect(texts(joinChunks(chunks))).toEqual(texts(words));
      }),
    );
  });

  it('breaks into cues at a sentence’s end and at a pause', () => {
    const words = ['So ', 'long. ', 'Then ', 'more '].map((text, n) => ({
      text,
      start: [0, 0.5, 1, 3][n],
      end: [0.4, 0.9, 1.4, 3.4][n],
    }));
    expect(cuesOfWords(words)).toEqual([
      { start: 0, end: 0.9, text: 'So long.', marks: [[3, 0.5]] },
      { start: 1, end: 1.4, text: 'Then', marks: [] },
      { start: 3, end: 3.4, text: 'more', marks: [] },
    ]);
  });
});
