// Ten times the length, and ten times the scenes. Memory is the worker's peak and its largest program's, together.
import { input, smallFootage } from '../speed/inputs.js';
import { peakMegabytes, table, timed, watchChildren } from '../support/measure.js';
import { startStack } from '../support/stack.js';

await using stack = await startStack();
const footage = smallFootage(1200, stack.home);

type Request = (size: number, video: string, still: string) => [tool: string, args: Record<string, unknown>];

const long: Request = (to, source) => ['transcode', { source, to, loudness: -16, outputs: [{ height: 270 }] }];

/** Mostly cuts of footage. Every tenth scene is a lettered still in motion, with a crossfade into it. */
const many: Request = (length, video, still) => {
  const slide = { source: still, motion: 'zoom-in', fit: 'cover', duration: 0.3, transition: { duration: 0.1 } };
  const scenes = Array.from({ length }, (_, n) =>
    n % 10 === 9
      ? { ...slide, layers: [{ text: `Scene ${n}` }] }
      : { source: video, from: ((n * 37) % 35_000) / 30, duration: 0.2 },
  );
  return ['render', { timeline: { scenes } }];
};

async function measure(request: Request, size: number) {
  await using client = await stack.newClient();
  const [video = '', still = ''] = await client.add(footage, input('photo1.jpg'));
  await stack.restart('worker-1');
  using programs = watchChildren(() => stack.pidOf('worker-1'));
  const [seconds] = await timed(() => client.run(...request(size, video, still)));
  return { seconds, megabytes: programs.peak() + peakMegabytes(stack.pidOf('worker-1')) };
}

const print = table('Job', 'Time, s', 'Ratio', 'Memory, MB', 'Ratio');
for (const [unit, request, size] of [['seconds', long, 119] as const, ['scenes', many, 200] as const]) {
  const [small, large] = [await measure(request, size), await measure(request, size * 10)];
  const cells = (['seconds', 'megabytes'] as const).flatMap((key) => [
    `${small[key].toFixed(0)}, ${large[key].toFixed(0)}`,
    `${(large[key] / small[key]).toFixed(2)}x`,
  ]);
  print(`${size} and ${size * 10} ${unit}`, ...cells);
}
