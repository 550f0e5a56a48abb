import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { DownloadTarget } from '../wire/targets.js';
import { LocalFile } from './local-file.js';
import { numbered } from './safe-name.js';

/** Looks among `clip.mp4`, `clip-2.mp4`… for the very bytes that a target lists. */
export async function findCopy(folder: string, name: string, { size, digest }: DownloadTarget, signal?: AbortSignal) {
  if (!digest) return undefined;
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const number = Number(/-(\d+)(\.[^.]*)?$/.exec(entry.name)?.[1]);
    if (!entry.isFile() || ![name, numbered(name, number)].includes(entry.name)) continue;
    const path = join(folder, entry.name);
    const file = await LocalFile.open(path);
    if (file.size === size && (await file.digest(signal)).value === digest.value) {
      return { path, sha256: Buffer.from(digest.value, 'base64url').toString('hex') };
    }
  }
  return undefined;
}
