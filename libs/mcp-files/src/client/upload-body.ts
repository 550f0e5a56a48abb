import type { TransferOptions } from './http.js';
import type { LocalFile } from './local-file.js';

/** A file's bytes from `start` on, reported as they are taken. */
export async function* reportedBytes(file: LocalFile, start: number, { onProgress }: TransferOptions) {
  let bytes = start;
  for await (const chunk of file.read(start)) {
    yield chunk;
    bytes += chunk.length;
    onProgress?.({ direction: 'upload', name: file.name, bytes, size: file.size });
  }
}
