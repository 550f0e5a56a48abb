import type { Command } from 'commander';
import { Destination } from '../client/destination.js';
import { attachSources } from '../client/local-sources.js';
import { decimal } from './numbers.js';
import { addOutputFlags, applyOutputFlags, type OutputFlags } from './output-flags.js';
import { jobCommand, startJob, type JobFlags } from './tool-command.js';

type Flags = OutputFlags & JobFlags & { from?: string; to?: string; loudness?: number };

export function addTranscode(program: Command): void {
  addOutputFlags(jobCommand(program, 'transcode', 'convert, trim or resize one file, and save the result'))
    .argument('<source>', 'a path, an asset id or a URL')
    .option('--from <time>', 'where to start, in seconds or as 1:41:02.5')
    .option('--to <time>', 'where to end')
    .option('--loudness <lufs>', 'the loudness to reach, such as -16', decimal)
    .option('--dry-run', 'only check the request')
    .action(transcode);
}

async function transcode(source: string, flags: Flags): Promise<void> {
  const { from, to, loudness } = flags;
  const saveTo = new Destination(flags.output, flags.force);
  const outputs = applyOutputFlags([{}], flags, saveTo.file);
  await startJob('transcode', await attachSources({ source, outputs, from, to, loudness }, '.'), flags, { saveTo });
}
