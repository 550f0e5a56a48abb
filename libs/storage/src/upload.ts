import { PutObjectCommand } from '@aws-sdk/client-s3';
import { addAbortSignal, type Readable } from 'node:stream';
import pLimit from 'p-limit';
import type { Bucket } from './bucket.js';
import { sendContent, type Content } from './content.js';
import { MultipartUpload } from './multipart.js';
import { partBytesFor } from './parts.js';
import { readFileRange } from './spent-buffers.js';
import type { Spool } from './spool.js';

export type Size = number | { atMost: number };
export type PutOptions = { signal?: AbortSignal };
export type PutFileOptions = PutOptions & { onProgress?: (sentBytes: number, size: number) => void };

const SINGLE_PUT_BYTES = 5 * 1024 * 1024;
const PARTS_AT_ONCE_OF_A_FILE = 4;

export async function uploadWhole({ client, name }: Bucket, key: string, content: Content, { signal }: PutOptions) {
  await sendContent(
    content,
    (body, abortSignal) => client.send(new PutObjectCommand({ Bucket: name, Key: key, ...body }), { abortSignal }),
    signal,
  );
}

/** Gives the size. A small file takes no turn, so it never waits behind the parts of large ones. */
export async function uploadStream(
  bucket: Bucket,
  key: string,
  source: Readable,
  size: Size,
  { spool, signal }: PutOptions & { spool: Spool },
): Promise<number> {
  const [leastBytes, mostBytes] = typeof size === 'number' ? [size, size] : [0, size.atMost];
  const cut = { partBytes: partBytesFor(mostBytes), leastBytes, mostBytes, atOnce: PARTS_AT_ONCE_OF_A_FILE };
  // An error raised before the first read is not lost: iterating throws it.
  source.on('error', () => {});
  if (signal) addAbortSignal(signal, source);

  if (leastBytes === mostBytes && mostBytes <= SINGLE_PUT_BYTES) {
    await spool.forEachPart(source, cut, (whole) => uploadWhole(bucket, key, whole, { signal }));
    return mostBytes;
  }

  await using upload = await MultipartUpload.begin(bucket, key, signal);
  const tags: string[] = [];
  let sentBytes = 0;
  await spool.forEachPart(source, cut, async (part) => {
    const index = tags.push('') - 1;
    tags[index] = await spool.inTurn(() => upload.send(index, part));
    sentBytes += part.size;
  });
  await upload.complete(tags);
  return sentBytes;
}

export async function uploadFile(bucket: Bucket, key: string, path: string, size: number, options: PutFileOptions) {
  if (size <= SINGLE_PUT_BYTES) {
    await uploadWhole(bucket, key, { size, open: () => readFileRange(path) }, options);
    options.onProgress?.(size, size);
    return;
  }

  // Large parts are fastest, but progress is reported by the part.
  const partBytes = partBytesFor(size, Math.min(size / 16, 64e6));
  const starts = Array.from({ length: Math.ceil(size / partBytes) }, (_, index) => index * partBytes);
  await using upload = await MultipartUpload.begin(bucket, key, options.signal);
  let sentBytes = 0;
  const tags = await pLimit(PARTS_AT_ONCE_OF_A_FILE).map(starts, async (start, index) => {
    const length = Math.min(partBytes, size - start);
    const open = () => readFileRange(path, { start, end: start + length - 1 });
    const tag = await upload.send(index, { size: length, open });
    sentBytes += length;
    options.onProgress?.(sentBytes, size);
    return tag;
  });
  await upload.complete(tags);
}
