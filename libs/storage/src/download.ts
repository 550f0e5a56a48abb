import { GetObjectCommand } from '@aws-sdk/client-s3';
import { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import { answer, ignoring, ObjectMissing, unavailable, type Bucket } from './bucket.js';
import { passing, READ_BYTES } from './spent-buffers.js';

/** As in HTTP: `end` is the last byte wanted, and defaults to the object's last. */
export type ByteRange = { start: number; end?: number };
export type GetOptions = { range?: ByteRange; signal?: AbortSignal };

/** Streams an object. Only time spent waiting on the bucket counts towards `timeoutMs`, so a reader may be slow. */
export async function download(bucket: Bucket, key: string, timeoutMs: number, options: GetOptions): Promise<Readable> {
  const { range, signal } = options;
  const stop = new AbortController();
  const abortSignal = signal ? AbortSignal.any([signal, stop.signal]) : stop.signal;

  const watch = () => setTimeout(() => stop.abort(), timeoutMs);

  const Range = range && `bytes=${range.start}-${range.end ?? ''}`;
  const command = new GetObjectCommand({ Bucket: bucket.name, Key: key, Range });
  let timer: NodeJS.Timeout | undefined = watch();
  function unwatch() {
    clearTimeout(timer);
    timer = undefined;
  }
  const request = bucket.client.send(command, { abortSignal }).catch(ignoring('NoSuchKey'));
  const response = await answer(request, signal).finally(unwatch);
  if (!response) throw new ObjectMissing(key);

  const body = (response.Body as Readable).on('error', () => {}).pause();
  if (range && !response.ContentRange?.startsWith(`bytes ${range.start}-`)) {
    body.destroy();
    throw unavailable(new Error(`Asked for ${Range}, but got ${response.ContentRange ?? 'the whole object'}.`));
  }

  const chunks = new Readable({
    highWaterMark: READ_BYTES,
    read() {
      timer ??= watch();
      body.resume();
    },
    destroy(error, done) {
      unwatch();
      body.destroy();
      done(error);
    },
  });
  body.on('data', (chunk: Buffer) => {
    timer?.refresh();
    if (chunks.push(passing(chunk))) return;
    unwatch();
    body.pause();
  });
  // Node fails a body that ends before its Content-Length. The error stays on the stream for a reader that comes late.
  answer(finished(body), signal)
    .finally(unwatch)
    .then(
      () => chunks.push(null),
      (error: Error) => chunks.destroy(error),
    );
  return chunks.on('error', () => {});
}
