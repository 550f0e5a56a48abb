import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { needsUpload, toDigest, type FileInput } from '../wire/file-input.js';
import { MAX_DEPTH } from '../wire/json-shape.js';
import type { FilesSettings } from '../wire/settings.js';
import { LocalFile } from './local-file.js';

type Arguments = Record<string, unknown>;

export function findFiles(value: unknown, depth = 0): LocalFile[] {
  if (value instanceof LocalFile) return [value];
  if (typeof value !== 'object' || value === null) return [];
  if (depth >= MAX_DEPTH) throw new Error(`The arguments are nested more than ${MAX_DEPTH} deep.`);
  return Object.values(value).flatMap((member) => findFiles(member, depth + 1));
}

/** Turns each LocalFile in the arguments into a FileInput: inline while there is room, else out of band. */
export async function attachFiles(args: Arguments, server: FilesSettings | undefined, signal?: AbortSignal) {
  const inputs: FileInput[] = [];
  const outOfBand = new Map<string, LocalFile>();
  let inlineRoom = server?.maxInlineBytes ?? 0;

  for (const [index, file] of findFiles(args).entries()) {
    if (!server) throw new Error('This server does not take files.');
    const { name, mimeType, size } = file;
    const input: FileInput = { id: file.options.id ?? `file-${index + 1}`, name, mimeType, size };
    if (inputs.some(({ id }) => id === input.id)) throw new Error(`Two files have the id ${input.id}.`);

    if (size > 0 && size <= inlineRoom) {
      inlineRoom -= size;
      const bytes = await buffer(file.read());
      input.data = bytes.toString('base64');
      input.digest = toDigest(createHash('sha256').update(bytes).digest('hex'));
    } else if (size > 0 && !server.upload) {
      throw new Error(`${name} does not fit in the ${server.maxInlineBytes ?? 0} bytes that this server takes.`);
    } else if (file.options.digest) {
      input.digest = await file.digest(signal);
    }
    if (needsUpload(input)) outOfBand.set(input.id, file);
    inputs.push(input);
  }
  return { args: withInputs(args, inputs.values()) as Arguments, outOfBand };
}

/** Walks in the order of findFiles, so each file meets its own input. */
function withInputs(value: unknown, inputs: Iterator<FileInput>): unknown {
  if (value instanceof LocalFile) return inputs.next().value;
  if (findFiles(value).length === 0) return value;
  if (Array.isArray(value)) return value.map((item) => withInputs(item, inputs));
  return Object.fromEntries(Object.entries(value as object).map(([key, item]) => [key, withInputs(item, inputs)]));
}
