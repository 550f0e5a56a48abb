import { createHash, randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { PassThrough, type Transform } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createBrotliDecompress, createGunzip, createInflate } from 'node:zlib';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { toDigest } from '../wire/file-input.js';
import { FILES_EXTENSION } from '../wire/settings.js';
import { DownloadTarget } from '../wire/targets.js';
import { TransferError } from './errors.js';
import { refuseExpired, type TransferOptions } from './http.js';
import type { Destination } from './resolve-target.js';
import { resumingGet } from './resuming-get.js';
import { claimName, safeName } from './safe-name.js';

export type SaveOptions = TransferOptions & {
  /** The user's consent to replace files. Without it, a taken name gets a number: `clip-2.mp4`. */
  overwrite?: boolean;
  /** Caps on one result, checked before anything is fetched. Defaults: 1,000 files, and 1 TB for one or for all. */
  maxFiles?: number;
  maxFileBytes?: number;
  maxTotalBytes?: number;
};
export type SavedFile = { path: string; name: string; mimeType: string; size: number; sha256: string };

const Listing = z.object({ downloads: z.array(DownloadTarget).default([]) });
const DECODERS = new Map<string, () => Transform>([
  ['identity', () => new PassThrough()],
  ['gzip', createGunzip],
  ['deflate', createInflate],
  ['br', createBrotliDecompress],
]);

/** The download targets of a tool result, in order. */
export function listedDownloads(result: Pick<CallToolResult, '_meta'>): DownloadTarget[] {
  const listing = Listing.safeParse(result._meta?.[FILES_EXTENSION] ?? {});
  if (!listing.success) throw new TransferError('The result lists a malformed download.');
  return listing.data.downloads;
}

export async function saveFiles(
  targets: DownloadTarget[],
  folder: string,
  resolve: (target: DownloadTarget) => Destination,
  options: SaveOptions,
): Promise<SavedFile[]> {
  const { maxFiles = 1000, maxTotalBytes = 1e12, maxFileBytes = maxTotalBytes } = options;
  const totalBytes = targets.reduce((sum, { size }) => sum + size, 0);
  if (targets.length > maxFiles || totalBytes > maxTotalBytes || targets.some(({ size }) => size > maxFileBytes)) {
    throw new TransferError(
      `The result lists ${targets.length} files of ${totalBytes} bytes, which is over the limit.`,
    );
  }
  const downloads = targets.map((target) => ({ target, from: resolve(target) }));

  const saved: SavedFile[] = [];
  for (const { target, from } of downloads) {
    await mkdir(folder, { recursive: true });
    const name = safeName(target.name);
    const partial = join(folder, `.${randomBytes(8).toString('hex')}.part`);
    try {
      const sha256 = await fetchChecked(target, from, partial, options);
      // Consent to overwrite does not stretch to a file that this same result has just saved.
      const replace = options.overwrite && !saved.some((file) => file.name === name);
      const path = replace ? join(folder, name) : await claimName(folder, name);
      await rename(partial, path);
      saved.push({ path, name, mimeType: target.mimeType, size: target.size, sha256 });
    } catch (error) {
      await rm(partial, { force: true });
      throw error instanceof TransferError ? new TransferError(`${name}: ${error.message}`) : error;
    }
  }
  return saved;
}

async function fetchChecked(target: DownloadTarget, from: Destination, path: string, options: TransferOptions) {
  const { size, digest } = target;
  const name = safeName(target.name);
  const hash = createHash('sha256');
  const done = new AbortController();

  async function* checked(chunks: AsyncIterable<Buffer>) {
    let bytes = 0;
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > size) done.abort(new TransferError(`The file is longer than the ${size} bytes listed.`));
      done.signal.throwIfAborted();
      hash.update(chunk);
      yield chunk;
      options.onProgress?.({ direction: 'download', name, bytes, size });
    }
    if (bytes < size) throw new TransferError(`The file has ${bytes} of the ${size} bytes listed.`);
  }

  refuseExpired(target);
  const signal = AbortSignal.any([done.signal, ...(options.signal ? [options.signal] : [])]);
  try {
    const { encoding, bytes } = await resumingGet(from, { ...options, signal });
    const decoder = DECODERS.get(encoding);
    if (!decoder) throw new TransferError('The file has an unknown Content-Encoding.');
    const file = createWriteStream(path, { flags: 'wx', mode: 0o644, highWaterMark: 4 * 1024 * 1024 });
    await pipeline(bytes, decoder(), checked, file);
  } finally {
    done.abort();
  }

  const sha256 = hash.digest('hex');
  if (digest && digest.value !== toDigest(sha256).value) throw new TransferError('The file fails its digest.');
  return sha256;
}
