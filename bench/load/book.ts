// Reads a ten-hour Markdown book into an M4B with the draft voice, and kills the worker at 90%. Then reads it again
// with one sentence corrected.
// Usage: [PAGES=420] npm run bench:load -- book
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { longJob } from '../support/long-job.js';
import { startStack } from '../support/stack.js';

const pages = Number(process.env.PAGES ?? 420);
const PAGES_A_CHAPTER = 15;
const SENTENCES_A_PAGE = 20;

const PARTS = [
  [
    'The keeper',
    'An old sailor',
    'Her younger brother',
    'The harbour master',
    'A tired traveller',
    'The baker',
    'Our neighbour',
    'A quiet child',
    'The doctor',
    'A stranger',
  ],
  ['carried', 'painted', 'remembered', 'repaired', 'counted', 'borrowed', 'noticed', 'followed', 'described', 'forgot'],
  [
    'the brass lantern',
    'a wooden boat',
    'the morning letters',
    'every broken net',
    'the last train',
    'a heavy coat',
    'the garden gate',
    'some yellow maps',
    'the church bell',
    'a small clock',
  ],
  [
    'beside the river',
    'behind the market',
    'under the bridge',
    'near the station',
    'along the shore',
    'above the town',
    'inside the mill',
    'across the square',
    'beyond the hill',
    'outside the inn',
  ],
  [
    'before the rain began',
    'while the others slept',
    'as the tide turned',
    'when the winter ended',
    'until the lamps were lit',
  ],
];

/** About 14 words. No two are alike, so none is voiced for another. */
const sentence = (n: number) =>
  `${PARTS.map((part, place) => part[Math.floor(((n * 7919) % 50_000) / 10 ** place) % part.length]).join(' ')}.`;

const sentences = Array.from({ length: pages * SENTENCES_A_PAGE }, (_, n) => {
  const chapter = n / (SENTENCES_A_PAGE * PAGES_A_CHAPTER);
  return `${Number.isInteger(chapter) ? `# Chapter ${chapter + 1}\n\n` : ''}${sentence(n)}${n % 5 === 4 ? '\n\n' : ' '}`;
});
const corrected = sentences.with((sentences.length >> 1) + 1, 'This one is new. ');

await using stack = await startStack();

async function read(draft: string[], killAt?: number) {
  const [path, text] = [join(stack.home, 'book.md'), draft.join('')];
  writeFileSync(path, text);
  const [source] = await stack.add(path);
  const { steps, figures } = await longJob(stack, 'speak', { source, outputs: [{ format: 'm4b' }] }, killAt);
  const voiced = steps.filter(({ kind }) => kind === 'speech').flatMap(({ spec }) => spec as unknown[]);
  console.table({ words: text.split(/\s+/).length, 'lines voiced': voiced.length, ...figures });
}

await read(sentences, 0.9);
await read(corrected);
