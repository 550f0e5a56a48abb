import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  UploadPartCommand,
  type CompletedPart,
} from '@aws-sdk/client-s3';
import { AppError } from '@renderhall/errors';
import { Readable } from 'node:stream';
import pRetry from 'p-retry';
import { answer, ignoring, type Bucket } from './bucket.js';

/** `open` is called for each try, because a stream can be read only once. */
export type Part = { index: number; size: number; open: () => Buffer | Readable };

/** One multipart upload. Disposing of it stops its requests and, unless it was completed, aborts it. */
export class MultipartUpload implements AsyncDisposable {
  private readonly parts: CompletedPart[] = [];
  private readonly disposed = new AbortController();
  private readonly signal: AbortSignal;
  private completed = false;

  private constructor(
    private readonly bucket: Bucket,
    private readonly id: { Bucket: string; Key: string; UploadId: string | undefined },
    signal?: AbortSignal,
  ) {
    this.signal = signal ? AbortSignal.any([signal, this.disposed.signal]) : this.disposed.signal;
  }

  static async begin(bucket: Bucket, key: string, signal?: AbortSignal): Promise<MultipartUpload> {
    const object = { Bucket: bucket.name, Key: key };
    const request = bucket.client.send(new CreateMultipartUploadCommand(object), { abortSignal: signal });
    const { UploadId } = await answer(request, signal);
    return new MultipartUpload(bucket, { ...object, UploadId }, signal);
  }

  async send(part: Part): Promise<void> {
    this.parts[part.index] = await pRetry(() => this.trySend(part), {
      retries: 3,
      minTimeout: 500,
      signal: this.signal,
      shouldRetry: ({ error }) => error instanceof AppError,
    });
  }

  /** The caller must confirm the object afterwards: see the note on NoSuchUpload. */
  async complete(): Promise<void> {
    const command = new CompleteMultipartUploadCommand({ ...this.id, MultipartUpload: { Parts: this.parts } });
    // When an answer is lost the SDK asks again, and gets NoSuchUpload although the first request worked.
    const request = this.bucket.client.send(command, { abortSignal: this.signal }).catch(ignoring('NoSuchUpload'));
    await answer(request, this.signal);
    this.completed = true;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.disposed.abort();
    if (this.completed) return;
    // If the bucket is down too, the first error is the one to report, and `abortStaleUploads` tidies up later.
    await this.bucket.client
      .send(new AbortMultipartUploadCommand(this.id), { abortSignal: AbortSignal.timeout(2000) })
      .catch(() => {});
  }

  private async trySend({ index, size, open }: Part): Promise<CompletedPart> {
    const [Body, PartNumber] = [open(), index + 1];
    // The SDK does not listen for a failing body, and would wait for the rest of it.
    const unreadable = new AbortController();
    if (Body instanceof Readable) Body.on('error', (error) => unreadable.abort(error));
    const abortSignal = AbortSignal.any([this.signal, unreadable.signal]);
    try {
      const command = new UploadPartCommand({ ...this.id, PartNumber, Body, ContentLength: size });
      const { ETag } = await answer(this.bucket.client.send(command, { abortSignal }), abortSignal);
      return { PartNumber, ETag };
    } finally {
      if (Body instanceof Readable) Body.destroy();
    }
  }
}
