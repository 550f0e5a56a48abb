import { Readable } from 'node:stream';
import { S3ServiceException } from '@aws-sdk/client-s3';
import { AppError } from '@renderhall/errors';
import pRetry from 'p-retry';
import { answer } from './bucket.js';

/** The body of one request. `open` is called for each try, because a stream can be read only once. */
export type Content = { size: number; open(): Readable };

type Request<T> = (body: { Body: Readable; ContentLength: number }, abortSignal: AbortSignal) => Promise<T>;

/** A wrong key, and a bucket or upload that does not exist, are the same at every try. */
const FINAL_STATUSES = [403, 404];

export const contentOf = (bytes: Uint8Array): Content => ({ size: bytes.length, open: () => Readable.from([bytes]) });

/** Sends content as a stream, which spares both ends a hash for the signature. The SDK never retries a stream. */
export function sendContent<T>(content: Content, request: Request<T>, signal?: AbortSignal): Promise<T> {
  async function attempt() {
    // The SDK does not listen for a failing body, and would wait for the rest of it.
    const unreadable = new AbortController();
    const Body = content.open().on('error', (error) => unreadable.abort(error));
    const abortSignal = signal ? AbortSignal.any([signal, unreadable.signal]) : unreadable.signal;
    try {
      return await answer(request({ Body, ContentLength: content.size }, abortSignal), abortSignal);
    } finally {
      Body.destroy();
    }
  }
  return pRetry(attempt, { retries: 3, minTimeout: 500, signal, shouldRetry: ({ error }) => mayPass(error) });
}

function mayPass(error: Error): boolean {
  const status = error.cause instanceof S3ServiceException && error.cause.$metadata.httpStatusCode;
  return error instanceof AppError && !FINAL_STATUSES.includes(status || 0);
}
