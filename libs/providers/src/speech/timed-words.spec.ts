import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fuzz, jumbleOf } from '../../../timeline/src/testing/fuzz.js';
import { timedWords } from './timed-words.js';

const timed = (...words) => words.map((word, start) => ({ word, start, end: start + 1 }));

it.each([
  [
    'bare words',
    { text: 'Well, "so long." Yes', words: timed('Well', 'so', 'long', 'Yes') },
    ['Well, ', '"so ', 'long." ', 'Yes '],
  ],
  [
    'words in segments',
    { text: ' Hi there.', segments: [{ start: 0, end: 2, text: '', words: timed(' Hi', ' there.') }] },
    ['Hi ', 'there. '],
  ],
  ['unspaced words', { text: '你好，世界。', words: timed('你好', '世界') }, ['你好，', '世界。 ']],
  [
    'a word that the text spells another way',
    { text: 'All 20 came.', words: timed('All', 'twenty', 'came') },
    ['All 20 ', 'came. '],
  ],
  ['words with no text', { text: '', words: timed('Hi', 'there') }, ['Hi ', 'there ']],
])('gives %s their punctuation', (_, transcript, expected) => {
  const { words, isEstimated } = timedWords(transcript, 9);
  expect([words.map(({ text }) => text), isEstimated]).toEqual([expected, false]);
});

it('gives any transcript words that can be stored, and that make up its text', async () => {
  const pieces = ['so', 'long', ' ', ', ', '"', '你好', '🎬', '\ud83c', '\udfac', '\0'];
  await fuzz(
    fc.property(jumbleOf(...pieces), fc.array(fc.constantFrom(...pieces)), (text, said) => {
      const texts = timedWords({ text, words: timed(...said) }, 9).words.map((word) => word.text);
      expect(texts.filter((each) => !each.isWellFormed() || each.includes('\0'))).toEqual([]);
      const letters = (all) => all.replaceAll(/\P{L}/gu, '');
      expect([letters(text), letters(said.join(''))]).toContain(letters(texts.join('')));
    }),
  );
});
