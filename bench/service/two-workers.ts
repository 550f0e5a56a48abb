// One job on one worker held to one core, and on two such workers. Plain ffmpeg shows what a second core can give.
import { execFile, execFileSync } from 'node:child_process';
import { promisify } from 'node:util';
import { input } from '../speed/inputs.js';
import { medians, table, timed } from '../support/measure.js';
import { startStack } from '../support/stack.js';

await using stack = await startStack({ RENDERHALL_CONCURRENCY: '1' }, 2);
const pin = (core: number) => execFileSync('taskset', ['-apc', `${core}`, `${stack.pidOf(`worker-${core + 1}`)}`]);

async function job(): Promise<number> {
  await using client = await stack.newClient();
  const [source] = await client.add(input('long.mp4'));
  return (await timed(() => client.run('transcode', { source, outputs: [{ height: 720 }] })))[0];
}

async function plain(cores: number[]): Promise<number> {
  const command = ['ffmpeg', '-nostdin', '-t', '5', '-i', input('long.mp4'), '-s', '1280x720', '-c:v', 'libx264'];
  const args = [...command, '-preset', 'superfast', '-f', 'null', '-'];
  const run = (core: number) => promisify(execFile)('taskset', ['-c', `${core}`, ...args]);
  return (await timed(() => Promise.all(cores.map(run))))[0] / cores.length;
}

pin(0);
const { one, two, ratio, ceiling } = await medians(async () => {
  await stack.process('worker-2').stop();
  const alone = await job();
  await stack.restart('worker-2');
  pin(1);
  const together = await job();
  return { one: alone, two: together, ratio: alone / together, ceiling: (await plain([0])) / (await plain([0, 1])) };
});
const print = table('One worker, s', 'Two workers, s', 'Ratio', 'Two plain ffmpeg processes against one');
print(one.toFixed(1), two.toFixed(1), `${ratio.toFixed(2)}x`, `${ceiling.toFixed(2)}x`);
