import { FORMATS, Output } from '@renderhall/timeline';
import { Option, type Command } from 'commander';
import { extname, parse } from 'node:path';
import { CliError } from '../exit.js';
import { wholeNumber } from './numbers.js';

export type SaveFlags = { output?: string; force?: boolean };
export type OutputFlags = SaveFlags & Pick<Output, 'format' | 'width' | 'height' | 'quality'>;

const pixels = wholeNumber('a whole number of pixels');

/** The flags of every command that saves files. */
export function addSaveFlags(command: Command, output = 'the file or folder to save to (default: the working folder)') {
  return command.option('-o, --output <path>', output).option('-f, --force', 'replace files that exist');
}

/** The flags of every command that makes files. */
export function addOutputFlags(command: Command): Command {
  return addSaveFlags(command)
    .addOption(new Option('--format <format>', 'the kind of file').choices(Object.keys(FORMATS)))
    .option('--width <pixels>', 'alone, this scales; with --height, the picture is laid out again', pixels)
    .option('--height <pixels>', 'as --width', pixels)
    .addOption(new Option('--quality <quality>', 'speed against looks').choices(Output.shape.quality.unwrap().options));
}

/** Lays the flags over each output that a request lists. The extension of the `file` to save to picks its format. */
export function applyOutputFlags(outputs: object[], flags: OutputFlags, file: string | undefined): object[] {
  if (file && outputs.length > 1) {
    throw new CliError('badInput', `There are ${outputs.length} outputs, so --output must be a folder.`);
  }
  const { format = file && formatOf(file), width, height, quality } = flags;
  // Half of a listed size beside half from a flag would change the picture's shape.
  const size = (width ?? height) !== undefined && { width, height };
  const chosen = {
    ...size,
    ...(format && { format }),
    ...(quality && { quality }),
    ...(file && { name: parse(file).name }),
  };
  return outputs.map((output) => ({ ...output, ...chosen }));
}

function formatOf(file: string): string {
  const wanted = extname(file).slice(1).toLowerCase();
  const [format] = Object.entries(FORMATS).find(([name, { extension = name }]) => extension === wanted) ?? [];
  if (!format) throw new CliError('badInput', `The name ${file} does not tell a format. Add --format.`);
  return format;
}
