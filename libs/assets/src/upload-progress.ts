import { setImmediate as breathe } from 'node:timers/promises';
import type { Upload } from '@renderhall/database';
import type { MultipartName } from '@renderhall/storage';
import { createSHA256 } from 'hash-wasm';

const SLICE_BYTES = 1e6;

/** What a resumable upload has stored: equal parts in order, and then perhaps less than a part. */
export type Progress = {
  multipart: MultipartName;
  partBytes: number;
  tags: string[];
  /** The object that holds the bytes after the last part, until there are enough for another. */
  tailKey?: string;
  /** In base64: the first bytes of the file, and SHA-256's state after the last part. */
  opening: string;
  hashState?: string;
};

export const progressOf = (upload: Pick<Upload, 'progress'>) => upload.progress as Progress | null;

/** Node's own hashes cannot be saved, and without that a finished upload would have to be read back. */
async function hashFrom(state: string | undefined) {
  const hash = await createSHA256();
  return state ? hash.load(Buffer.from(state, 'base64')) : hash.init();
}

export async function hashOn(state: string | undefined, bytes: Buffer): Promise<string> {
  const hash = await hashFrom(state);
  for (let at = 0; at < bytes.length; at += SLICE_BYTES) {
    hash.update(bytes.subarray(at, at + SLICE_BYTES));
    await breathe();
  }
  return Buffer.from(hash.save()).toString('base64');
}

export async function sha256Of({ hashState }: Progress): Promise<string> {
  return (await hashFrom(hashState)).digest('hex');
}
