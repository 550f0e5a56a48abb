import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { FILES_EXTENSION } from '../wire/settings.js';
import { DownloadTarget } from '../wire/targets.js';
import { fetchChecked } from './checked-bytes.js';
import { TransferError } from './errors.js';
import type { TransferOptions } from './http.js';
import type { Destination } from './resolve-target.js';
import { claimName, safeName } from './safe-name.js';
import { findCopy } from './saved-copy.js';

export type SaveOptions = TransferOptions & {
  /** The user's consent to replace files. Without it, a taken name gets a number: `clip-2.mp4`. */
  overwrite?: boolean;
  /** Fetch nothing if the folder has the file already, by its name and digest. */
  reuse?: boolean;
  /** Caps on one result, checked before anything is fetched. Defaults: 1,000 files, and 1 TB for one or for all. */
  maxFiles?: number;
  maxFileBytes?: number;
  maxTotalBytes?: number;
};
export type SavedFile = { path: string; name: string; mimeType: string; size: number; sha256: string };

const Listing = z.object({ downloads: z.array(DownloadTarget).default([]) });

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
    const facts = { name, mimeType: target.mimeType, size: target.size };
    const copy = options.reuse && (await findCopy(folder, name, target, options.signal));
    if (copy) {
      saved.push({ ...facts, ...copy });
      continue;
    }
    const partial = join(folder, `.${randomBytes(8).toString('hex')}.part`);
    try {
      const open = () => createWriteStream(partial, { flags: 'wx', mode: 0o644, highWaterMark: 4 * 1024 * 1024 });
      const sha256 = await fetchChecked(target, from, open, options);
      // Consent to overwrite does not stretch to a file that this same result has just saved.
      const replace = options.overwrite && !saved.some((file) => file.name === name);
      const path = replace ? join(folder, name) : await claimName(folder, name);
      await rename(partial, path);
      saved.push({ ...facts, path, sha256 });
    } catch (error) {
      await rm(partial, { force: true });
      throw error instanceof TransferError ? new TransferError(`${name}: ${error.message}`) : error;
    }
  }
  return saved;
}
