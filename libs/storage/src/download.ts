import { GetObjectCommand } from '@aws-sdk/client-s3';
import { Readable } from 'node:stream';
import { answer, ignoring, ObjectMissing, type Bucket } from './bucket.js';
import { passing } from './spent-buffers.js';

/** As in HTTP: `end` is the last byte wanted, and defaults to the object's last. */
export type ByteRange = { start: number; end?: number };
export type GetOptions = { range?: ByteRange; signal?: AbortSignal };

/**
 * Streams an object. Only time spent waiting on the bucket counts towards `timeoutMs`, so a reader may be slow.
 * S3 drops the connection of one that pauses, so a connection that breaks after giving some bytes is made again.
 */
export async function download(bucket: Bucket, key: string, timeoutMs: number, options: GetOptions): Promise<Readable> {
  const { range, signal } = options;
  const stop = new AbortController();
  const abortSignal = signal ? AbortSignal.any([signal, stop.signal]) : stop.signal;
  let position = range?.start ?? 0;
  let openedAt = position;

  function watched<T>(waiting: Promise<T>): Promise<T> {
    const timer = setTimeout(() => stop.abort(), timeoutMs);
    return answer(waiting, signal).finally(() => clearTimeout(timer));
  }

  async function open(wanted: ByteRange | undefined) {
    const opened = await watched(request(bucket, key, wanted, abortSignal));
    if (!opened) throw new ObjectMissing(key);
    return opened;
  }

  let chunks = await open(range);

  /** Node fails a body that ends before its Content-Length. */
  async function next(): Promise<Buffer | null> {
    try {
      const { done, value } = await watched(chunks.next());
      if (done) return null;
      position += value.length;
      return passing(value);
    } catch (error) {
      if (position === openedAt || abortSignal.aborted) throw error;
      openedAt = position;
      chunks = await open({ ...range, start: position });
      return next();
    }
  }

  return new Readable({
    read() {
      next().then(
        (chunk) => this.push(chunk),
        (error: Error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      stop.abort();
      done(error);
    },
  });
}

/** The body's chunks, or nothing if there is no such key. */
async function request({ client, name }: Bucket, key: string, range: ByteRange | undefined, abortSignal: AbortSignal) {
  const Range = range && `bytes=${range.start}-${range.end ?? ''}`;
  const command = new GetObjectCommand({ Bucket: name, Key: key, Range });
  const response = await client.send(command, { abortSignal }).catch(ignoring('NoSuchKey'));
  if (!response) return undefined;

  // An error raised before the first read is not lost: iterating throws it.
  const body = (response.Body as Readable).on('error', () => {});
  if (range && !response.ContentRange?.startsWith(`bytes ${range.start}-`)) {
    body.destroy();
    throw new Error(`Asked for ${Range}, but got ${response.ContentRange ?? 'the whole object'}.`);
  }
  return body[Symbol.asyncIterator]() as AsyncIterator<Buffer, void>;
}
