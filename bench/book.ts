// Reads a Markdown book into an M4B with the draft voice, and then again with one sentence corrected.
// Usage: npm run bench:book -- [PAGES]
import { mkdtempDisposableSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { peakMegabytes, table, timed, watchChildren } from './support/measure.js';
import { startStack } from './support/stack.js';

const [pages = 300] = process.argv.slice(2).map(Number);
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
const drafts = {
  Book: sentences,
  'One sentence corrected': sentences.with((sentences.length >> 1) + 1, 'This one is new. '),
};

await using stack = await startStack();
using folder = mkdtempDisposableSync(join(tmpdir(), 'renderhall-bench-'));
const print = table(
  'Run',
  'Words',
  'Hours',
  'Time, s',
  'Lines voiced',
  'Size, MB',
  'API peak, MB',
  'Worker peak, MB',
  'Largest program, MB',
);
for (const [name, draft] of Object.entries(drafts)) {
  const [path, text] = [join(folder.path, 'book.md'), draft.join('')];
  writeFileSync(path, text);
  const [source] = await stack.add(path);
  await stack.restart('worker-1');
  using programs = watchChildren(stack.pidOf('worker-1'));
  const [seconds, { jobId, outputs }] = await timed(() => stack.run('speak', { source, outputs: [{ format: 'm4b' }] }));
  const steps = await stack.database.step.findMany({ where: { jobId, kind: 'speech' } });
  const { duration = 0, size } = outputs[0]!;
  const megabytes = [
    size / 1e6,
    peakMegabytes(stack.pidOf('api')),
    peakMegabytes(stack.pidOf('worker-1')),
    programs.megabytes,
  ];
  print(
    name,
    text.split(/\s+/).length,
    (duration / 3600).toFixed(2),
    seconds.toFixed(1),
    steps.flatMap(({ spec }) => spec as unknown[]).length,
    ...megabytes.map((each) => each.toFixed(0)),
  );
}
