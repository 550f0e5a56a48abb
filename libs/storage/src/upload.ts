import { PutObjectCommand } from '@aws-sdk/client-s3';
import { readFile } from 'node:fs/promises';
import { addAbortSignal, type Readable } from 'node:stream';
import pLimit from 'p-limit';
import { answer, type Bucket } from './bucket.js';
import { MultipartUpload } from './multipart.js';
import { cutIntoParts, partBytesFor } from './parts.js';
import { readFileRange } from './spent-buffers.js';

export type Size = number | { atMost: number };
export type PutOptions = { signal?: AbortSignal };
export type PutFileOptions = PutOptions & { onProgress?: (sentBytes: number, size: number) => void };

const SINGLE_PUT_BYTES = 5 * 1024 * 1024;

export async function uploadBuffer(bucket: Bucket, key: string, bytes: Uint8Array, { signal }: PutOptions) {
  const command = new PutObjectCommand({ Bucket: bucket.name, Key: key, Body: bytes });
  await answer(bucket.client.send(command, { abortSignal: signal }), signal);
}

/** Each part is gathered before it is sent, so it can be retried, and a slow sender never idles a request. */
export async function uploadStream(bucket: Bucket, key: string, source: Readable, size: Size, options: PutOptions) {
  const [least, most] = typeof size === 'number' ? [size, size] : [0, size.atMost];
  const parts = cutIntoParts(source, most, partBytesFor(most), least);
  // An error raised before the first read is not lost: iterating throws it.
  source.on('error', () => {});
  if (options.signal) addAbortSignal(options.signal, source);

  if (least === most && most <= SINGLE_PUT_BYTES) {
    for await (const whole of parts) await uploadBuffer(bucket, key, whole, options);
    return most;
  }

  await using upload = await MultipartUpload.begin(bucket, key, options.signal);
  const tags: Promise<string>[] = [];
  let sentBytes = 0;
  for await (const bytes of parts) {
    await tags.at(-1);
    const sending = upload.send({ index: tags.length, size: bytes.length, open: () => bytes });
    sending.catch((error: Error) => source.destroy(error));
    tags.push(sending);
    sentBytes += bytes.length;
  }
  await upload.complete(await Promise.all(tags));
  return sentBytes;
}

export async function uploadFile(bucket: Bucket, key: string, path: string, size: number, options: PutFileOptions) {
  if (size <= SINGLE_PUT_BYTES) {
    await uploadBuffer(bucket, key, await readFile(path), options);
    options.onProgress?.(size, size);
    return;
  }

  // Large parts are fastest, but progress is reported by the part.
  const partBytes = partBytesFor(size, Math.min(size / 16, 64e6));
  const starts = Array.from({ length: Math.ceil(size / partBytes) }, (_, index) => index * partBytes);
  await using upload = await MultipartUpload.begin(bucket, key, options.signal);
  let sentBytes = 0;
  const tags = await pLimit(4).map(starts, async (start, index) => {
    const length = Math.min(partBytes, size - start);
    const open = () => readFileRange(path, { start, end: start + length - 1 });
    const tag = await upload.send({ index, size: length, open });
    sentBytes += length;
    options.onProgress?.(sentBytes, size);
    return tag;
  });
  await upload.complete(tags);
}
