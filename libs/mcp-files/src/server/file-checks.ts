import { createHash } from 'node:crypto';
import { fileTypeFromBuffer, supportedMimeTypes } from 'file-type';
import { lookup } from 'mime-types';
import { plainType, toDigest, UNKNOWN_TYPE } from '../wire/file-input.js';
import { FileError } from './errors.js';
import type { FileArgument } from './file-argument.js';

/**
 * What the bytes themselves show, as against what the caller claims. A store that never saw them may leave out
 * `sha256`, unless the schema requires a digest. The tool must then check a digest before it relies on one.
 */
export type Measured = { size: number; sha256?: string; foundType?: string };

const label = (file: FileArgument) => file.name ?? `File ${file.id}`;

/** Every check that needs no bytes. */
export function checkClaims(files: FileArgument[], maxInlineBytes: number): void {
  const ids = new Set<string>();
  for (const file of files) {
    const { accept, maxSize = Infinity } = file.rules;
    if (ids.has(file.id)) throw new FileError('invalid', `Two files have the id ${file.id}. Give each its own.`);
    ids.add(file.id);
    if (file.size > maxSize) {
      throw new FileError('too-large', `${label(file)} is ${file.size} bytes, and the limit is ${maxSize}.`);
    }
    const hasExtension = (entry: string) =>
      entry.startsWith('.') && file.name?.toLowerCase().endsWith(entry.toLowerCase());
    if (accept && !accept.some((entry) => hasExtension(entry) || covers(entry, file.mimeType))) {
      throw new FileError(
        'invalid',
        `${label(file)} is ${plainType(file.mimeType)}. Send one of: ${accept.join(', ')}.`,
      );
    }
  }

  const inlineBytes = files.reduce((sum, { data = '' }) => sum + Buffer.byteLength(data, 'base64'), 0);
  if (inlineBytes > maxInlineBytes) {
    const advice = 'Leave out `data` to upload a file instead.';
    throw new FileError(
      'too-large',
      `Inline data is ${inlineBytes} bytes, and the limit is ${maxInlineBytes}. ${advice}`,
    );
  }
}

/** The bytes of an inline or empty file, checked. */
export async function decodeInline(file: FileArgument): Promise<Measured & { bytes: Buffer }> {
  const { data = '' } = file;
  const bytes = Buffer.from(data, 'base64');
  // Node skips what it cannot decode, so only the round trip shows that all of it was base64.
  if (bytes.toString('base64') !== data) throw new FileError('invalid', `The data of ${label(file)} is not base64.`);
  const sha256 = createHash('sha256').update(bytes).digest('hex');
  const measured = { bytes, size: bytes.length, sha256, foundType: await sniffType(bytes) };
  return checkBytes(file, measured);
}

/** Holds the bytes that arrived against the claims. A digest is verified whenever they have been hashed. */
export function checkBytes<Bytes extends Measured>(file: FileArgument, bytes: Bytes | undefined): Bytes {
  const refuse = (problem: string) => new FileError('incomplete', `${label(file)} ${problem}. Send it in a new call.`);
  if (!bytes) throw refuse('did not arrive');
  if (bytes.size !== file.size) throw refuse(`has ${bytes.size} bytes, not the ${file.size} declared`);
  if (!bytes.sha256 && file.rules.requireDigest) throw refuse('could not be checked against its digest');
  if (bytes.sha256 && file.digest && file.digest.value !== toDigest(bytes.sha256).value) {
    throw refuse('does not match its digest');
  }
  if (!isAccepted(file, bytes)) {
    throw new FileError('invalid', `The content of ${label(file)} is not one of: ${file.rules.accept?.join(', ')}.`);
  }
  return bytes;
}

/** The media type that a file's first bytes show. Text has none. */
export async function sniffType(start: Uint8Array): Promise<string | undefined> {
  const found = await fileTypeFromBuffer(start).catch(() => undefined);
  return found && plainType(found.mime);
}

function isAccepted({ rules: { accept }, mimeType }: FileArgument, { foundType, size }: Measured): boolean {
  if (!accept || size === 0 || accept.some((entry) => covers(entry, UNKNOWN_TYPE))) return true;
  // Bytes with no signature are believable only for a type that has none.
  if (!foundType) return !supportedMimeTypes.has(plainType(mimeType));
  return accept.some((entry) => covers(entry.startsWith('.') ? lookup(entry) || entry : entry, foundType));
}

function covers(pattern: string, mimeType: string): boolean {
  const type = plainType(mimeType);
  return [type, type.replace(/\/.*/, '/*'), '*/*'].includes(pattern.toLowerCase());
}
