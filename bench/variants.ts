// Times one job of variants of workload A that differ in their title, against a sample of the ffmpeg commands that would make them.
// Usage: npm run bench:variants -- [ROWS] [SAMPLE]
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { mapSources, sourcesOf, type RenderRequest } from '@renderhall/timeline';
import { input } from './speed/inputs.js';
import { WORKLOADS, X264 } from './speed/workloads.js';
import { median, peakMegabytes, table, timed } from './support/measure.js';
import { startStack } from './support/stack.js';

const [rows = 200, sample = 3] = process.argv.slice(2).map(Number);
const variants = Array.from({ length: rows }, (_, row) => ({ city: `City ${row + 1}` }));

await using stack = await startStack();
using folder = mkdtempDisposableSync(join(tmpdir(), 'renderhall-bench-'));
const promo = WORKLOADS.find(({ name }) => name === 'A')!;
const request = structuredClone(promo.request) as RenderRequest;
request.timeline.scenes[0]!.layers![0]!.text = 'Hello, {{city}}';
const names = sourcesOf(request);
const ids = await stack.add(...names.map(input));

const withIds = mapSources(request, (name) => ids[names.indexOf(name)]!);
const [ours, job] = await timed(() => stack.run('render', { ...withIds, variants }));
if (job.outputs.length !== rows + 1) throw new Error(`There are ${job.outputs.length} outputs for ${rows} rows.`);

const samples = [];
while (samples.length < sample) {
  const [seconds] = await timed(() => promo.baseline(join(folder.path, 'baseline'), X264));
  samples.push(seconds);
}
const theirs = median(samples) * rows;

const print = table(
  'Rows',
  'ffmpeg for one, s',
  'ffmpeg for all, s',
  'Renderhall, s',
  'Ratio',
  'Target',
  'Frames encoded',
  'Worker peak, MB',
);
print(
  rows,
  median(samples).toFixed(1),
  theirs.toFixed(0),
  ours.toFixed(1),
  `${(theirs / ours).toFixed(1)}x`,
  '10x',
  job.stats?.framesEncoded ?? 0,
  peakMegabytes(stack.pidOf('worker-1')).toFixed(0),
);
