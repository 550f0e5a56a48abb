import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { fileTypeFromFile } from 'file-type';
import { lookup } from 'mime-types';
import { toDigest, UNKNOWN_TYPE, type Digest } from '../wire/file-input.js';
import { TransferError } from './errors.js';

const CHUNK_BYTES = 1024 * 1024;

export type LocalFileOptions = {
  /** Its id in the call. Default: `file-1`, `file-2`… in the order of the arguments. */
  id?: string;
  name?: string;
  mimeType?: string;
  /** Send a digest even out of band, which costs a second read. Needed only if the tool's schema requires one. */
  digest?: boolean;
};

/** A file on disk. Put it in a tool's arguments wherever the schema has `x-mcp-file`. */
export class LocalFile {
  readonly name: string;
  readonly size: number;

  private constructor(
    readonly path: string,
    readonly mimeType: string,
    readonly options: LocalFileOptions,
    private readonly opened: Stats,
  ) {
    this.name = options.name ?? basename(path);
    this.size = opened.size;
  }

  static async open(path: string, options: LocalFileOptions = {}): Promise<LocalFile> {
    const stats = await stat(path);
    if (!stats.isFile()) throw new Error(`${path} is not a file.`);
    return new LocalFile(resolve(path), options.mimeType ?? (await guessType(path)), options, stats);
  }

  /** The bytes from `start` to `size`. If the file has changed, it fails before the last chunk, so no target gets a whole file. */
  async *read(start = 0): AsyncGenerator<Buffer> {
    let left = this.size - start;
    if (left === 0) return;
    const range = { start, end: this.size - 1, highWaterMark: CHUNK_BYTES };
    const chunks: AsyncIterable<Buffer> = createReadStream(this.path, range);
    for await (const chunk of chunks) {
      left -= chunk.length;
      if (left === 0 && (await this.hasChanged())) break;
      yield chunk;
      if (left === 0) return;
    }
    throw new TransferError(`${this.name} changed while it was being sent.`);
  }

  async digest(signal?: AbortSignal): Promise<Digest> {
    const hash = createHash('sha256');
    for await (const chunk of this.read()) {
      signal?.throwIfAborted();
      hash.update(chunk);
    }
    return toDigest(hash.digest('hex'));
  }

  private async hasChanged(): Promise<boolean> {
    const { size, mtimeMs } = await stat(this.path);
    return size !== this.size || mtimeMs !== this.opened.mtimeMs;
  }
}

/** Media is known by its first bytes. For the rest, such as kinds of XML, the extension says more. */
async function guessType(path: string): Promise<string> {
  const found = (await fileTypeFromFile(path).catch(() => undefined))?.mime;
  if (found && /^(video|audio|image|font)\//.test(found)) return found;
  return lookup(path) || found || UNKNOWN_TYPE;
}
