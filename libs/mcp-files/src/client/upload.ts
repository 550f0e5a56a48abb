import { Readable } from 'node:stream';
import pLimit from 'p-limit';
import pRetry from 'p-retry';
import { resumableOffer } from '../wire/resumable.js';
import { UploadRequest, type Target, type UploadTarget } from '../wire/targets.js';
import { statusError, TransferError } from './errors.js';
import { formAround } from './form.js';
import { backoff, refuseExpired, send, type TransferOptions } from './http.js';
import type { LocalFile } from './local-file.js';
import type { Destination } from './resolve-target.js';
import { resumingUpload } from './resuming-upload.js';
import { reportedBytes } from './upload-body.js';

const FILES_AT_ONCE = 4;
/** A smaller file is quicker to send again than to resume. */
const RESUMED_FROM_BYTES = 8e6;

type Upload = { file: LocalFile; target: UploadTarget; to: Destination; resumable?: Destination };

/** Sends every file that an upload request asks for, and returns the state for the retry. One failure stops all. */
export async function uploadFiles(
  answer: unknown,
  files: Map<string, LocalFile>,
  resolve: (target: Target) => Destination,
  options: TransferOptions,
): Promise<string> {
  const request = UploadRequest.safeParse(answer).data;
  if (!request) throw new TransferError('The server’s upload request is malformed.');

  const unmatched = new Map(files);
  const uploads = request.uploads.flatMap((target): Upload[] => {
    const file = unmatched.get(target.fileId);
    unmatched.delete(target.fileId);
    if (!file) return [];
    const offer = file.size >= RESUMED_FROM_BYTES ? resumableOffer(target) : undefined;
    return [{ file, target, to: resolve(target), resumable: offer && resolve(offer) }];
  });
  if (unmatched.size > 0 || uploads.length < request.uploads.length) {
    throw new TransferError('The server asked for other files than those in the call.');
  }

  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(options.signal ? [options.signal] : [])]);
  await pLimit(FILES_AT_ONCE).map(uploads, (upload) =>
    uploadFile(upload, { ...options, signal }).catch((error: unknown) => {
      stop.abort(error instanceof TransferError ? new TransferError(`${upload.file.name}: ${error.message}`) : error);
    }),
  );
  signal.throwIfAborted();
  return request.requestState;
}

async function uploadFile(upload: Upload, options: TransferOptions): Promise<void> {
  const { file, target, to, resumable } = upload;
  if (!resumable) return sendWhole(upload, options);
  refuseExpired(target);
  if (resumable.url.origin === to.url.origin) return resumingUpload(file, resumable, options);
  // A target on another origin is the server's bucket, which spares the server the bytes, so it gets one try.
  await sendWhole(upload, { ...options, retries: 0 }).catch((error: unknown) => {
    if (!(error instanceof TransferError && error.transient)) throw error;
    return resumingUpload(file, resumable, options);
  });
}

async function sendWhole({ file, target, to }: Upload, options: TransferOptions): Promise<void> {
  const method = target.method ?? 'PUT';
  const form = target.form && formAround(target.form, file);
  const length = file.size + (form ? form.head.length + form.tail.length : 0);
  const headers = { 'content-length': String(length), ...(form && { 'content-type': form.contentType }) };

  async function* body() {
    if (form) yield form.head;
    yield* reportedBytes(file, 0, options);
    if (form) yield form.tail;
  }

  async function attempt() {
    refuseExpired(target);
    const stream = Readable.from(body(), { objectMode: false });
    const response = await send(to, { method, headers, body: stream }, options.signal);
    await response.body.dump();
    if (response.statusCode >= 300) throw statusError(response.statusCode);
  }

  // A POST that failed may still have been applied, so only a PUT is repeated.
  await pRetry(attempt, backoff(method === 'PUT' ? options : { ...options, retries: 0 }));
}
