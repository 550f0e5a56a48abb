import { Readable } from 'node:stream';
import pRetry from 'p-retry';
import { statusError, TransferError } from './errors.js';
import { backoff, send, type TransferOptions } from './http.js';
import type { LocalFile } from './local-file.js';
import type { Destination } from './resolve-target.js';
import { reportedBytes } from './upload-body.js';

/** About a minute of waiting, which outlasts a server's restart. */
const RETRIES = 8;

/** Sends a file to a tus upload, and after each break sends only what the server lacks. */
export async function resumingUpload(file: LocalFile, to: Destination, options: TransferOptions): Promise<void> {
  async function offsetAfter(method: 'HEAD' | 'PATCH', headers = {}, body?: Readable): Promise<number> {
    const request = { method, headers: { 'tus-resumable': '1.0.0', ...headers }, body };
    const response = await send(to, request, options.signal);
    await response.body.dump();
    // The server is still storing the end of a request that broke.
    if ([409, 423].includes(response.statusCode)) throw new TransferError('The target is busy.', true);
    if (response.statusCode >= 300) throw statusError(response.statusCode);
    const offset = Number(response.headers['upload-offset']);
    if (Number.isInteger(offset) && offset >= 0 && offset <= file.size) return offset;
    throw new TransferError('The target gave a bad Upload-Offset.');
  }

  let stored = 0;
  /** Returns as soon as it sees headway, so that only failures in a row use up the retries. */
  async function advance(): Promise<number> {
    const start = await offsetAfter('HEAD');
    if (start > stored) return start;
    const headers = {
      'upload-offset': String(start),
      'content-length': String(file.size - start),
      'content-type': 'application/offset+octet-stream',
    };
    const body = Readable.from(reportedBytes(file, start, options), { objectMode: false });
    const end = await offsetAfter('PATCH', headers, body);
    if (end > stored) return end;
    throw new TransferError('The target stored nothing.', true);
  }

  while (stored < file.size)
    stored = await pRetry(advance, backoff({ ...options, retries: options.retries ?? RETRIES }));
}
