import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { checked, fetchChecked } from '../client/checked-bytes.js';
import { statusError, TransferError } from '../client/errors.js';
import { formAround } from '../client/form.js';
import { refuseExpired, send } from '../client/http.js';
import type { Destination } from '../client/resolve-target.js';
import { pick } from './forward.js';
import type { Contents } from './tickets.js';

export type Transfer = { request: IncomingMessage; response: ServerResponse; to: Destination; signal: AbortSignal };

const TUS_HEADERS = /^(tus-resumable|upload-offset|upload-length)$/;

/** A file is never shown as a page on the gateway's origin. Its type is in the target. */
const AS_BYTES = { 'content-type': 'application/octet-stream', 'x-content-type-options': 'nosniff' };

/** The request stays open if its reader gives up, so that the caller can still be told why. */
const bodyOf = (request: IncomingMessage): AsyncIterable<Buffer> => request.iterator({ destroyOnReturn: false });

export async function relayUpload({ target, file }: Contents['upload'], { request, response, to, signal }: Transfer) {
  const method = target.method ?? 'PUT';
  if (request.method !== method) throw new TransferError(`This target takes ${method}.`);
  refuseExpired(target);

  const form = target.form && formAround(target.form, { ...file, name: file.name ?? '' });
  async function* parts() {
    if (form) yield form.head;
    yield* checked(bodyOf(request), file);
    if (form) yield form.tail;
  }
  const headers: Record<string, string> = form ? { 'content-type': form.contentType } : {};
  headers['content-length'] = String(file.size + (form ? form.head.length + form.tail.length : 0));

  const answer = await send(to, { method, headers, body: Readable.from(parts(), { objectMode: false }) }, signal);
  await answer.body.dump();
  if (answer.statusCode >= 300) throw statusError(answer.statusCode);
  response.writeHead(204).end();
}

/** The two requests of a tus upload. No request holds the whole file, so its digest is left to upstream. */
export async function relayResumable({ size }: Contents['resumable'], { request, response, to, signal }: Transfer) {
  const { method } = request;
  if (method !== 'HEAD' && method !== 'PATCH') throw new TransferError('This target takes HEAD and PATCH.');
  const headers = pick(Object.entries(request.headers), /^(tus-resumable|upload-offset|content-type|content-length)$/);
  if (method === 'PATCH' && !(Number(headers['upload-offset']) + Number(headers['content-length']) <= size)) {
    throw new TransferError(`Upload-Offset and Content-Length must stay within the ${size} bytes listed.`);
  }

  const body = method === 'PATCH' ? Readable.from(bodyOf(request), { objectMode: false }) : undefined;
  const answer = await send(to, { method, headers, body }, signal);
  await answer.body.dump();
  // 409 and 423 tell a tus client to ask for the offset again.
  if (answer.statusCode >= 300 && ![409, 423].includes(answer.statusCode)) throw statusError(answer.statusCode);
  const passed = pick(Object.entries(answer.headers), TUS_HEADERS);
  response.writeHead(answer.statusCode, { ...passed, 'cache-control': 'no-store', connection: 'close' }).end();
}

export async function relayDownload({ target }: Contents['download'], transfer: Transfer) {
  const { request, response, to, signal } = transfer;
  if (request.method !== 'GET') throw new TransferError('This target takes GET.');
  if (request.headers.range && (await relayRange(transfer))) return;
  const open = (etag?: string) =>
    response.writeHead(200, { ...AS_BYTES, 'content-length': target.size, ...(etag && { etag }) });
  await fetchChecked(target, to, open, { signal });
}

/** Whole files are served decoded, so a range of encoded bytes is of no use, and the caller gets the whole file. */
async function relayRange({ request, response, to, signal }: Transfer): Promise<boolean> {
  const headers = pick(Object.entries(request.headers), /^(range|if-range)$/);
  const answer = await send(to, { method: 'GET', headers }, signal);
  if (answer.statusCode !== 206 || !answer.headers['content-range'] || answer.headers['content-encoding']) {
    await answer.body.dump();
    return false;
  }
  const passed = pick(Object.entries(answer.headers), /^(content-range|content-length|etag)$/);
  await pipeline(answer.body, response.writeHead(206, { ...AS_BYTES, ...passed }));
  return true;
}
