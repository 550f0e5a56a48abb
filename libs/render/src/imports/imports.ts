import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { Quotas } from '@renderhall/accounts';
import { Meter, type AssetRecord } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database, Prisma } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { plainType, toDigest } from '@renderhall/mcp-files';
import { ObjectStore } from '@renderhall/storage';
import pRetry from 'p-retry';
import type { Response } from 'undici';
import { connectionFailed, FetchFailed, openUrl } from './open-url.js';

/** An asset's `pending` column. */
export type Pending = { url?: string; digest?: string };

/** A worker's part in bringing in the bytes that the API never saw: those behind a URL, or sent straight to the bucket. */
@Injectable()
export class Imports {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly quotas: Quotas,
  ) {}

  /** Leaves the asset stored and hashed. Of two workers that do this at once, the first to finish wins. */
  async complete(asset: AssetRecord, signal: AbortSignal): Promise<void> {
    const { url, digest } = (asset.pending ?? {}) as Pending;
    const shouldRetry = ({ error }: { error: Error }) => error instanceof FetchFailed && error.transient;
    const fetched = url
      ? await pRetry(() => this.fetch(asset, url, signal), { retries: 2, minTimeout: 500, signal, shouldRetry })
      : undefined;
    const data = { ...(fetched ?? (await this.hash(asset, digest, signal))), pending: Prisma.DbNull };
    const { count } = await this.db.asset.updateMany({ where: { id: asset.id, state: 'probing', sha256: null }, data });
    if (count === 0 && fetched) await this.objects.delete([fetched.objectKey]);
  }

  private async hash({ name, objectKey }: AssetRecord, digest: string | undefined, signal: AbortSignal) {
    const meter = new Meter();
    for await (const chunk of await this.objects.get(objectKey!, { signal })) meter.add(chunk as Buffer);
    const { sha256 } = await meter.finish();
    if (digest === undefined || digest === toDigest(sha256).value) return { sha256 };
    throw new AppError('UPLOAD_INCOMPLETE', `${name} does not match its digest. Send it in a new call.`);
  }

  private async fetch({ id, accountId, name, mimeType }: AssetRecord, url: string, signal: AbortSignal) {
    const atMost = Math.min(this.config.limits.fileBytes, Math.max(1, await this.quotas.roomOf(accountId)));
    const over = new AbortController();
    using _ = { [Symbol.dispose]: () => over.abort() };
    const response = await openUrl(name, url, this.config.privateOrigins, AbortSignal.any([signal, over.signal]));
    if (plainType(response.headers.get('content-type') ?? '') === 'text/html') {
      throw new FetchFailed(name, 'the URL is a web page. Give the address of the file itself.');
    }
    if (Number(response.headers.get('content-length')) > atMost) throw tooLarge(name, atMost);

    const [meter, objectKey] = [new Meter(), `imports/${id}/${randomUUID()}`];
    const body = Readable.from(meter.through(bodyOf(name, response, atMost)));
    const size = await this.objects.putStream(objectKey, body, { atMost }, { signal });
    const { sha256, foundType } = await meter.finish();
    return { objectKey, size, sha256, mimeType: foundType ?? mimeType };
  }
}

const tooLarge = (name: string, limit: number) =>
  new AppError('LIMIT_EXCEEDED', `${name} is over the limit of ${limit} bytes.`);

/** Counted as it comes, since a server need not state a length, and may compress. */
export async function* bodyOf(name: string, response: Response, limit: number): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      if ((size += chunk.length) > limit) break;
      yield Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
    }
  } catch (error) {
    throw connectionFailed(name, error);
  }
  if (size > limit) throw tooLarge(name, limit);
  if (size === 0) throw new FetchFailed(name, 'it is empty.');
}
