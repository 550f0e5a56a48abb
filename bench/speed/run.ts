// Times Renderhall against hand-written ffmpeg commands, back to back.
// Usage: npm run bench -- [--rounds 3] [--no-quality] [--keep FOLDER] [WORKLOAD…]
import { mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { mapSources } from '@renderhall/timeline';
import { median, table, timed } from '../support/measure.js';
import { startStack } from '../support/stack.js';
import { input } from './inputs.js';
import { compare, levels, LOSSLESS, ownLossless } from './quality.js';
import { WORKLOADS, X264, type Workload } from './workloads.js';

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  allowNegative: true,
  options: {
    rounds: { type: 'string', default: process.env.ROUNDS ?? '3' },
    quality: { type: 'boolean', default: true },
    keep: { type: 'string' },
  },
});

await using stack = await startStack();

/** Our time runs from the call to the moment that its files can be fetched. Each round has a new account, so nothing is cached. */
async function round({ tool, request, warmUp, baseline }: Workload, folder: string) {
  const names = new Set<string>();
  mapSources(request, (name) => (names.add(name), name));
  const paths = [...names].map(input);
  await using client = await stack.newClient();
  const [upload, ids] = await timed(() => client.add(...paths));
  const send = (args: object) => client.run(tool, { ...mapSources(args, (name) => ids[[...names].indexOf(name)]!) });
  if (warmUp) await send(warmUp);
  const [ours, job] = await timed(() => send(request));
  const [theirs] = await timed(() => baseline(join(folder, 'baseline'), X264));
  const saved = await job.save(folder);
  return { upload, ours, theirs, saved, stats: job.stats };
}

async function qualityOf(workload: Workload, path: string, folder: string): Promise<string> {
  const theirPath = join(folder, 'baseline-0');
  if (path.endsWith('.mp3')) return `${levels(path)} (${levels(theirPath)})`;
  workload.baseline(join(folder, 'lossless'), [...LOSSLESS, '-f', 'mp4']);
  const lossless = join(folder, 'lossless-0');
  const theirs = compare(theirPath, lossless);
  const ours = compare(path, workload.drawsItsOwn ? await ownLossless(workload, folder) : lossless);
  return `${ours.psnr.toFixed(2)} dB, ${ours.ssim.toFixed(4)} (${theirs.psnr.toFixed(2)}, ${theirs.ssim.toFixed(4)})`;
}

const print = table(
  'Workload',
  'ffmpeg, s',
  'Renderhall, s',
  'Ratio',
  'Target',
  'Upload, s',
  'Copied',
  'Size',
  'PSNR, SSIM (ffmpeg’s)',
);
for (const workload of WORKLOADS.filter(({ name }) => positionals.length === 0 || positionals.includes(name))) {
  const folder = options.keep ? join(options.keep, workload.name) : mkdtempSync(join(tmpdir(), 'renderhall-bench-'));
  mkdirSync(folder, { recursive: true });
  const rounds = [];
  for (let n = 0; n < Number(options.rounds); n += 1) rounds.push(await round(workload, folder));
  const { saved, stats } = rounds.at(-1)!;
  const bytes = (paths: string[]) => paths.reduce((sum, path) => sum + statSync(path).size, 0);
  const frames = stats ? stats.framesCopied + stats.framesEncoded + stats.framesCached : 0;
  const row = [
    workload.name,
    median(rounds.map(({ theirs }) => theirs)).toFixed(1),
    median(rounds.map(({ ours }) => ours)).toFixed(1),
    `${median(rounds.map(({ ours, theirs }) => theirs / ours)).toFixed(2)}x`,
    `${workload.target}x`,
    median(rounds.map(({ upload }) => upload)).toFixed(1),
    stats?.framesCopied ? `${Math.round((100 * stats.framesCopied) / frames)}%` : '',
    `${(bytes(saved) / bytes(saved.map((_, n) => join(folder, `baseline-${n}`)))).toFixed(2)}x`,
    options.quality ? await qualityOf(workload, saved[0]!, folder) : '',
  ];
  print(...row);
  if (!options.keep) rmSync(folder, { recursive: true });
}
