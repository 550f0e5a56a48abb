import type { Command } from 'commander';
import { describeInspection } from '../client/describe.js';
import { Destination } from '../client/destination.js';
import { attachSources } from '../client/local-sources.js';
import { CliError } from '../exit.js';
import { addSaveFlags, type SaveFlags } from './output-flags.js';
import { jobCommand, startJob, type JobFlags } from './tool-command.js';

type Flags = SaveFlags & JobFlags & { from?: string; to?: string; at?: string[] };

export function addInspectMedia(program: Command): void {
  addSaveFlags(jobCommand(program, 'inspect_media', 'find loudness, cuts and silences, and save a contact sheet'))
    .argument('<source>', 'a path, an asset id or a URL')
    .option('--from <time>', 'where to start, in seconds or as 1:41:02.5')
    .option('--to <time>', 'where to end')
    .option('--at <times>', 'save these frames instead, such as 1.5,0:20', (times) => times.split(','))
    .action(inspectMedia);
}

async function inspectMedia(source: string, flags: Flags): Promise<void> {
  const { from, to, at } = flags;
  const saveTo = new Destination(flags.output, flags.force);
  if (saveTo.file && (!/\.jpe?g$/i.test(saveTo.file) || (at && at.length > 1))) {
    throw new CliError('badInput', '--output must be a folder, or a .jpg file for a single picture.');
  }
  const args = await attachSources({ source, from, to, at }, '.');
  await startJob('inspect_media', args, flags, { saveTo, describe: describeInspection });
}
