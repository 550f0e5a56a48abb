import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  ListPartsCommand,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import { AppError } from '@renderhall/errors';
import { Readable } from 'node:stream';
import pRetry from 'p-retry';
import { answer, ignoring, type Bucket } from './bucket.js';

/** `open` is called for each try, because a stream can be read only once. */
export type Part = { index: number; size: number; open: () => Buffer | Readable };

/** All that another process needs to carry on with a multipart upload. */
export type MultipartName = { key: string; id: string };

/** One multipart upload. Disposing of it stops its requests and, unless it was completed, aborts it. */
export class MultipartUpload implements AsyncDisposable {
  private readonly disposed = new AbortController();
  private readonly signal: AbortSignal;
  private readonly id;
  private completed = false;

  constructor(
    private readonly bucket: Bucket,
    readonly name: MultipartName,
    signal?: AbortSignal,
  ) {
    this.id = { Bucket: bucket.name, Key: name.key, UploadId: name.id };
    this.signal = signal ? AbortSignal.any([signal, this.disposed.signal]) : this.disposed.signal;
  }

  static async begin(bucket: Bucket, key: string, signal?: AbortSignal): Promise<MultipartUpload> {
    const command = new CreateMultipartUploadCommand({ Bucket: bucket.name, Key: key });
    const { UploadId } = await answer(bucket.client.send(command, { abortSignal: signal }), signal);
    return new MultipartUpload(bucket, { key, id: UploadId! }, signal);
  }

  /** Gives the part's tag, which `complete` needs. */
  send(part: Part): Promise<string> {
    return pRetry(() => this.trySend(part), {
      retries: 3,
      minTimeout: 500,
      signal: this.signal,
      shouldRetry: ({ error }) => error instanceof AppError,
    });
  }

  /** The tag of the first part, for when someone else has sent it. */
  async firstTag(): Promise<string | undefined> {
    const request = this.bucket.client.send(new ListPartsCommand(this.id)).catch(ignoring('NoSuchUpload'));
    return (await answer(request))?.Parts?.[0]?.ETag;
  }

  /** The caller must look for the object afterwards. There is none if a part is no longer the one that was tagged. */
  async complete(tags: string[]): Promise<void> {
    const Parts = tags.map((ETag, index) => ({ ETag, PartNumber: index + 1 }));
    const command = new CompleteMultipartUploadCommand({ ...this.id, MultipartUpload: { Parts } });
    // When an answer is lost the SDK asks again, and gets NoSuchUpload although the first request worked.
    const request = this.bucket.client.send(command, { abortSignal: this.signal });
    const done = await answer(request.catch(ignoring('NoSuchUpload', 'InvalidPart')), this.signal);
    this.completed = done !== undefined;
  }

  /** If the bucket is down, `abortStaleUploads` tidies up later. */
  async abort(): Promise<void> {
    await this.bucket.client
      .send(new AbortMultipartUploadCommand(this.id), { abortSignal: AbortSignal.timeout(2000) })
      .catch(() => {});
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.disposed.abort();
    if (!this.completed) await this.abort();
  }

  private async trySend({ index, size, open }: Part): Promise<string> {
    // The SDK would hash a buffer to sign it, and the bucket would hash it again.
    const opened = open();
    const Body = opened instanceof Readable ? opened : Readable.from([opened]);
    // The SDK does not listen for a failing body, and would wait for the rest of it.
    const unreadable = new AbortController();
    Body.on('error', (error) => unreadable.abort(error));
    const abortSignal = AbortSignal.any([this.signal, unreadable.signal]);
    try {
      const command = new UploadPartCommand({ ...this.id, PartNumber: index + 1, Body, ContentLength: size });
      return (await answer(this.bucket.client.send(command, { abortSignal }), abortSignal)).ETag!;
    } finally {
      Body.destroy();
    }
  }
}
