// A large video goes up, and a master as large comes down. It needs six times that much free disk.
// Usage: [GB=5.3] npm run bench:load -- large-file
import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ffmpeg, peakMegabytes, sha256Of, timed } from '../support/measure.js';
import { startStack } from '../support/stack.js';

await using stack = await startStack();
const inHome = (name: string) => join(stack.home, name);

// Grain does not compress, so ProRes stays at its full rate. One second of it is repeated to make the file.
const grain = 'testsrc2=s=1920x1080:r=30:d=1,noise=alls=25:allf=t';
const inputs = [grain, 'sine=d=1:r=48000'].flatMap((graph) => ['-f', 'lavfi', '-i', graph]);
ffmpeg(inputs, '-c:v prores_aw -profile:v 3 -c:a pcm_s16le'.split(' '), inHome('second.mov'));
const seconds = Math.ceil((Number(process.env.GB ?? 5.3) * 1e9) / statSync(inHome('second.mov')).size);
writeFileSync(inHome('list'), 'file second.mov\n'.repeat(seconds));
ffmpeg('-f', 'concat', '-i', inHome('list'), '-c', 'copy', inHome('source.mov'));

const [upSeconds, [source]] = await timed(() => stack.add(inHome('source.mov')));
const stored = (await stack.mcp.callTool('get_media', { assetId: source })).structuredContent as {
  sha256: string;
  size: number;
};
const [renderSeconds, job] = await timed(() =>
  stack.run('transcode', { source, outputs: [{ name: 'master.mov', quality: 'master' }] }),
);
const [downSeconds, [path = '']] = await timed(() => job.save(stack.home));

const report = {
  'source, GB': stored.size / 1e9,
  'source digest right': stored.sha256 === (await sha256Of(inHome('source.mov'))),
  'upload and probe, s': upSeconds,
  'render, s': renderSeconds,
  'master, GB': statSync(path).size / 1e9,
  'master digest right': job.outputs[0]?.sha256 === (await sha256Of(path)),
  'download, s': downSeconds,
  'API peak, MB': peakMegabytes(stack.pidOf('api')),
  'worker peak, MB': peakMegabytes(stack.pidOf('worker-1')),
};
console.table(report);
