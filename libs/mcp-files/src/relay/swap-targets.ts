import { listedDownloads } from '../client/download.js';
import { TransferError } from '../client/errors.js';
import type { Destination } from '../client/resolve-target.js';
import { FileInput, needsUpload } from '../wire/file-input.js';
import { RESUMABLE, resumableOffer } from '../wire/resumable.js';
import { FILES_EXTENSION } from '../wire/settings.js';
import { UploadRequest, type DownloadTarget, type Target, type UploadTarget } from '../wire/targets.js';
import type { Tickets } from './tickets.js';

/** One caller's way upstream. `resolve` throws for a target that a client has to reject. */
export type Hop = { tickets: Tickets; resolve: (target: Target) => Destination };

// Each target is built anew from the members that we know, so nothing of upstream's address, form or `_meta` gets out.

export async function swapUploads(answer: unknown, args: unknown, { tickets, resolve }: Hop): Promise<UploadTarget[]> {
  const request = UploadRequest.safeParse(answer).data;
  if (!request) throw new TransferError('The server’s upload request is malformed.');
  const unmatched = new Map(outOfBand(args).map((file) => [file.id, file]));

  return Promise.all(
    request.uploads.map(async (original) => {
      const { _meta, ...target } = original;
      const file = unmatched.get(target.fileId);
      if (!file) throw new TransferError('The server asked for other files than those in the call.');
      unmatched.delete(file.id);
      resolve(target);
      const swapped = { ...(await tickets.target('upload', { target, file })), fileId: file.id, method: target.method };

      const offer = resumableOffer(original);
      if (!offer) return swapped;
      resolve(offer);
      return {
        ...swapped,
        _meta: { [RESUMABLE]: await tickets.target('resumable', { target: offer, size: file.size }) },
      };
    }),
  );
}

export async function swapDownloads<Result extends { _meta?: Record<string, unknown> }>(
  result: Result,
  { tickets, resolve }: Hop,
): Promise<Result> {
  if (result._meta?.[FILES_EXTENSION] === undefined) return result;
  const downloads = listedDownloads(result).map(async ({ _meta, ...target }): Promise<DownloadTarget> => {
    resolve(target);
    const { name, mimeType, size, digest } = target;
    return { ...(await tickets.target('download', { target })), name, mimeType, size, digest };
  });
  return { ...result, _meta: { ...result._meta, [FILES_EXTENSION]: { downloads: await Promise.all(downloads) } } };
}

/** The relay keeps no tool schemas, so it knows a file by its shape. */
function outOfBand(value: unknown): FileInput[] {
  if (typeof value !== 'object' || value === null) return [];
  const file = 'mimeType' in value ? FileInput.safeParse(value).data : undefined;
  return file ? [file].filter(needsUpload) : Object.values(value).flatMap(outOfBand);
}
