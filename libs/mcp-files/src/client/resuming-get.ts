import { setTimeout as sleep } from 'node:timers/promises';
import pRetry from 'p-retry';
import { connectionError, statusError, TransferError } from './errors.js';
import { backoff, send, type TransferOptions } from './http.js';
import type { Destination } from './resolve-target.js';

/** A GET whose body, still encoded, carries on from where it was whenever the connection breaks. */
export async function resumingGet(from: Destination, options: TransferOptions) {
  const retrying = backoff(options);
  const get = (headers?: Record<string, string>) =>
    pRetry(async () => {
      const response = await send(from, { method: 'GET', headers }, options.signal);
      if (response.statusCode === 200 || (headers && response.statusCode === 206)) return response;
      await response.body.dump();
      throw statusError(response.statusCode);
    }, retrying);

  const first = await get();
  const etag = first.headers['etag'];

  async function resume(offset: number) {
    // Without a strong validator, nothing shows that the rest belongs to the same file.
    if (typeof etag !== 'string' || etag.startsWith('W/')) throw new TransferError('The download broke off.');
    const response = await get({ range: `bytes=${offset}-`, 'if-range': etag });
    const start =
      response.statusCode === 200 ? 0 : Number(/^bytes (\d+)-/.exec(String(response.headers['content-range']))?.[1]);
    // Some stores ignore If-Range, so the answer's own ETag decides.
    if (response.headers['etag'] === etag && start <= offset) return { body: response.body, start };
    await response.body.dump();
    throw new TransferError('The file changed while it was being downloaded.');
  }

  async function* bytes(): AsyncGenerator<Buffer> {
    let received = 0;
    let stalls = 0;
    for (let part = { body: first.body, start: 0 }; ; part = await resume(received)) {
      let position = part.start;
      try {
        for await (const chunk of part.body as AsyncIterable<Buffer>) {
          const unseen = chunk.subarray(Math.max(0, received - position));
          position += chunk.length;
          if (unseen.length === 0) continue;
          received += unseen.length;
          stalls = 0;
          yield unseen;
        }
        return;
      } catch (error) {
        options.signal?.throwIfAborted();
        if (stalls >= retrying.retries) throw connectionError(error);
        await sleep(stalls++ * retrying.minTimeout, undefined, { signal: options.signal });
      }
    }
  }

  const encoding = String(first.headers['content-encoding'] ?? 'identity').toLowerCase();
  return { encoding, etag: typeof etag === 'string' ? etag : undefined, bytes: bytes() };
}
