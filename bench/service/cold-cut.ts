// How much of a 5 GB source a worker that has never seen it reads for a 10 s cut.
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newBucket } from '../../test/support/index.js';
import { startProxy } from '../../test/support/tcp-proxy.js';
import { input } from '../speed/inputs.js';
import { ffmpeg, table, timed } from '../support/measure.js';
import { startStack } from '../support/stack.js';

let readBytes = 0;
using held = new DisposableStack();
await using stack = await startStack(async () => {
  const bucket = await newBucket();
  const proxy = await startProxy(bucket.S3_ENDPOINT!, (chunk, direction) => {
    if (direction === 'down') readBytes += chunk.length;
    return 'pass';
  });
  return { ...bucket, S3_ENDPOINT: held.use(proxy).url };
});

const [list, path] = [join(stack.home, 'list'), join(stack.home, 'hour.mp4')];
writeFileSync(list, `file '${input('long.mp4')}'\n`.repeat(Math.ceil(5e9 / statSync(input('long.mp4')).size)));
ffmpeg(['-f', 'concat', '-safe', '0', '-i', list, '-c', 'copy'], path);
const { size } = statSync(path);
const [source] = await stack.add(path);
await stack.restart('worker-1');

readBytes = 0;
const [seconds] = await timed(() => stack.run('transcode', { source, from: 1801.3, to: 1811.3 }));
const print = table('Source, GB', 'Read from S3, MB', 'Share', 'Time, s');
print(
  (size / 1e9).toFixed(2),
  Math.round(readBytes / 1e6),
  `${((100 * readBytes) / size).toFixed(2)}%`,
  seconds.toFixed(1),
);
