// A 5 s 720p transcode, from the call to the fetchable file, beside ffmpeg alone.
import { join } from 'node:path';
import { X264_OF_FOOTAGE } from '../speed/quality.js';
import { input } from '../speed/inputs.js';
import { AAC, X264 } from '../speed/workloads.js';
import { ffmpeg, medians, table, timed } from '../support/measure.js';
import { startStack } from '../support/stack.js';

await using stack = await startStack();
const alone = async (...args: string[][]) =>
  (await timed(() => ffmpeg('-i', input('short.mp4'), ...args, join(stack.home, 'alone'))))[0];

const { ours, usual, same } = await medians(async () => {
  await using client = await stack.newClient();
  const [source] = await client.add(input('short.mp4'));
  const [seconds] = await timed(() => client.run('transcode', { source }));
  return {
    ours: seconds,
    usual: await alone(X264, AAC),
    same: await alone(X264_OF_FOOTAGE, AAC, ['-aac_coder', 'fast']),
  };
}, 7);

const print = table('ffmpeg alone', 'Its time, ms', 'Renderhall, ms', 'Difference, ms');
for (const [name, seconds] of Object.entries({ 'veryfast, CRF 20': usual, 'with our encoder settings': same })) {
  print(name, ...[seconds, ours, ours - seconds].map((each) => Math.round(each * 1000)));
}
