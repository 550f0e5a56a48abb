// Three hours of footage, scaled, lettered and brought to -16 LUFS. The worker is killed at 90%.
// Usage: [HOURS=3] npm run bench:load -- long-video
import { smallFootage } from '../speed/inputs.js';
import { longJob } from '../support/long-job.js';
import { startStack } from '../support/stack.js';

const seconds = Number(process.env.HOURS ?? 3) * 3600;

await using stack = await startStack();
const [source] = await stack.add(smallFootage(seconds, stack.home));
const timeline = {
  scenes: [{ source, to: seconds }],
  layers: [{ text: 'Day one', style: 'lower-third' }],
  loudness: -16,
};
const { job, figures } = await longJob(stack, 'render', { timeline, outputs: [{ height: 270 }] }, 0.9);
// This fails unless the file has the size and digest that were listed.
await job.save(stack.home);
console.table({ ...figures, ...job.stats });
