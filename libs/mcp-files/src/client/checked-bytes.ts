import { createHash } from 'node:crypto';
import { PassThrough, type Transform, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';
import { toDigest, type Digest } from '../wire/file-input.js';
import type { DownloadTarget } from '../wire/targets.js';
import { TransferError } from './errors.js';
import { refuseExpired, type TransferOptions } from './http.js';
import type { Destination } from './resolve-target.js';
import { resumingGet } from './resuming-get.js';
import { safeName } from './safe-name.js';

const DECODERS = new Map<string, () => Transform>([
  ['identity', () => new PassThrough()],
  ['gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);

/** Passes a file on, but its last chunk only once size and digest are right, so a bad file never arrives whole. */
export async function* checked(
  chunks: AsyncIterable<Buffer>,
  { size, digest }: { size: number; digest?: Digest },
  hash = createHash('sha256'),
): AsyncGenerator<Buffer> {
  let bytes = 0;
  let last: Buffer | undefined;
  for await (const chunk of chunks) {
    bytes += chunk.length;
    if (bytes > size) throw new TransferError(`The file is longer than the ${size} bytes listed.`);
    hash.update(chunk);
    if (bytes < size) yield chunk;
    else last ??= chunk;
  }
  if (bytes < size) throw new TransferError(`The file has ${bytes} of the ${size} bytes listed.`);
  if (digest && digest.value !== toDigest(hash.copy().digest('hex')).value) {
    throw new TransferError('The file fails its digest.');
  }
  if (last) yield last;
}

/** Writes a download, decoded and checked, and returns its SHA-256. `open` gets the ETag, if it is that of these bytes. */
export async function fetchChecked(
  target: DownloadTarget,
  from: Destination,
  open: (etag?: string) => Writable,
  options: TransferOptions,
): Promise<string> {
  const progress = { direction: 'download', name: safeName(target.name), size: target.size } as const;
  const hash = createHash('sha256');
  const done = new AbortController();

  async function* reported(chunks: AsyncIterable<Buffer>) {
    let bytes = 0;
    // The decoder is left standing, so that a failed check is the error and the request is ended at once.
    try {
      for await (const chunk of checked((chunks as Transform).iterator({ destroyOnReturn: false }), target, hash)) {
        yield chunk;
        options.onProgress?.({ ...progress, bytes: (bytes += chunk.length) });
      }
    } catch (error) {
      done.abort(error);
      throw error;
    }
  }

  refuseExpired(target);
  const signal = AbortSignal.any([done.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    const { encoding, etag, bytes } = await resumingGet(from, { ...options, signal });
    const decoder = DECODERS.get(encoding);
    if (!decoder) throw new TransferError('The file has an unknown Content-Encoding.');
    await pipeline(bytes, decoder(), reported, open(encoding === 'identity' ? etag : undefined));
  } finally {
    done.abort();
  }
  return hash.digest('hex');
}
