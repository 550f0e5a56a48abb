// Renders timelines of 200 and 2,000 different scenes at 1080p, and reports time and the largest process.
import { join } from 'node:path';
import { ffmpeg, peakMegabytes, timed, watchChildren } from './support/measure.js';
import { startStack } from './support/stack.js';

const rows = [];
for (const count of process.argv.length > 2 ? process.argv.slice(2).map(Number) : [200, 2000]) {
  await using stack = await startStack();
  const [footage, photo] = [join(stack.home, 'footage.mp4'), join(stack.home, 'photo.jpg')];
  ffmpeg(
    '-f',
    'lavfi',
    '-i',
    'testsrc2=s=1920x1080:r=30:d=70',
    '-f',
    'lavfi',
    '-i',
    'sine=d=70',
    '-preset',
    'ultrafast',
    '-crf',
    '30',
    '-g',
    '15',
    footage,
  );
  ffmpeg('-f', 'lavfi', '-i', 'testsrc2=s=4000x3000', '-frames:v', '1', '-update', '1', photo);
  const [video, still] = await stack.add(footage, photo);

  // Mostly cuts of footage. Every tenth scene is a lettered still in motion, with a crossfade into it.
  const scenes = Array.from({ length: count }, (_, n) =>
    n % 10 === 9
      ? {
          source: still,
          motion: 'zoom-in',
          fit: 'cover',
          duration: 0.3,
          transition: { duration: 0.1 },
          layers: [{ text: `Scene ${n}` }],
        }
      : { source: video, from: ((n * 37) % 2000) / 30, duration: 0.2 },
  );
  using children = watchChildren(stack.pidOf('worker-1'));
  const [seconds, job] = await timed(() => stack.run('render', { timeline: { scenes } }));
  rows.push({
    scenes: count,
    ...job.stats,
    seconds: Math.round(seconds),
    'largest ffmpeg, MB': Math.round(children.megabytes),
    'worker, MB': Math.round(peakMegabytes(stack.pidOf('worker-1'))),
  });
}
console.table(rows);
