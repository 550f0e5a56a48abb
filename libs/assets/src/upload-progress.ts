import { setImmediate as breathe } from 'node:timers/promises';
import type { Upload } from '@renderhall/database';
import type { Content, MultipartName } from '@renderhall/storage';
import { createSHA256, type IHasher } from 'hash-wasm';

/** What a resumable upload has stored: equal parts in order, and then perhaps less than a part. */
export type Progress = {
  multipart: MultipartName;
  partBytes: number;
  tags: string[];
  /** The object that holds the bytes after the last part, until there are enough for another. */
  tailKey?: string;
  /** SHA-256's state after the last part, in base64. */
  hashState?: string;
};

export const progressOf = (upload: Pick<Upload, 'progress'>) => upload.progress as Progress | null;

// Node's own hashes cannot be saved, and without that a finished upload would have to be read back.
// All uploads share this one, so each use loads a state and saves it again with no wait between.
const shared = createSHA256();

const resume = (hash: IHasher, state?: string) => (state ? hash.load(Buffer.from(state, 'base64')) : hash.init());

export async function hashOn(state: string | undefined, part: Content): Promise<string | undefined> {
  const hash = await shared;
  for await (const chunk of part.open() as AsyncIterable<Buffer>) {
    state = Buffer.from(resume(hash, state).update(chunk).save()).toString('base64');
    await breathe();
  }
  return state;
}

export async function sha256Of({ hashState }: Progress): Promise<string> {
  return resume(await shared, hashState).digest('hex');
}
