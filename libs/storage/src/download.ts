import { GetObjectCommand } from '@aws-sdk/client-s3';
import { Readable } from 'node:stream';
import { answer, ignoring, ObjectMissing, unavailable, type Bucket } from './bucket.js';

/** As in HTTP: `end` is the last byte wanted, and defaults to the object's last. */
export type ByteRange = { start: number; end?: number };
export type GetOptions = { range?: ByteRange; signal?: AbortSignal };

/** Streams an object. Only time spent waiting on the bucket counts towards `timeoutMs`, so a reader may be slow. */
export async function download(bucket: Bucket, key: string, timeoutMs: number, options: GetOptions): Promise<Readable> {
  const { range, signal } = options;
  const stop = new AbortController();
  const abortSignal = signal ? AbortSignal.any([signal, stop.signal]) : stop.signal;

  async function inTime<T>(pending: Promise<T>): Promise<T> {
    const timer = setTimeout(() => stop.abort(), timeoutMs);
    return answer(pending, signal).finally(() => clearTimeout(timer));
  }

  const Range = range && `bytes=${range.start}-${range.end ?? ''}`;
  const command = new GetObjectCommand({ Bucket: bucket.name, Key: key, Range });
  const response = await inTime(bucket.client.send(command, { abortSignal }).catch(ignoring('NoSuchKey')));
  if (!response) throw new ObjectMissing(key);

  // Node fails a body that ends before its Content-Length, and the iterator keeps that error for the next read.
  const body = (response.Body as Readable).on('error', () => {});
  const chunks: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
  if (range && !response.ContentRange?.startsWith(`bytes ${range.start}-`)) {
    body.destroy();
    throw unavailable(new Error(`Asked for ${Range}, but got ${response.ContentRange ?? 'the whole object'}.`));
  }

  return new Readable({
    read() {
      inTime(chunks.next()).then(
        (chunk) => this.push(chunk.done ? null : chunk.value),
        (error: Error) => this.destroy(error),
      );
    },
    destroy(error, done) {
      body.destroy();
      done(error);
    },
  });
}
