import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { readFile } from 'node:fs/promises';
import { decode } from 'whatwg-encoding';
import { CliError } from '../exit.js';

/** Reads JSON as editors save it: with a byte order mark, in UTF-16, with comments or trailing commas. */
export async function readJsonFile(path: string): Promise<unknown> {
  const bytes = await readFile(path).catch((error: NodeJS.ErrnoException) => {
    throw new CliError(
      'badInput',
      `${path} ${error.code === 'ENOENT' ? 'does not exist' : `cannot be read (${error.code})`}.`,
    );
  });
  const text = decode(bytes, 'UTF-8');
  const mistakeAt = (offset: number, problem: string) => {
    const lines = text.slice(0, offset).split(/\r\n?|\n/);
    return new CliError('badInput', `${path}:${lines.length}:${lines.at(-1)!.length + 1}: ${problem}`);
  };

  // Otherwise a title would be rendered with its accents replaced.
  if (text.includes('\uFFFD')) throw mistakeAt(text.indexOf('\uFFFD'), 'this is not UTF-8. Save the file as UTF-8.');

  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw new CliError('badInput', `${path} is nested too deeply to be read.`);
  }
  const [first] = errors;
  if (!first) return value;
  const problem = printParseErrorCode(first.error).replaceAll(/\B[A-Z]/g, ' $&');
  throw mistakeAt(first.offset, `this is not valid JSON: ${problem.toLowerCase()}.`);
}
