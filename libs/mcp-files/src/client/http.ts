import type { Readable } from 'node:stream';
import { Agent, request } from 'undici';
import type { Target } from '../wire/targets.js';
import { lookupPublic } from './addresses.js';
import { connectionError, TransferError } from './errors.js';
import type { Destination } from './resolve-target.js';

// Agents of our own follow no redirect and carry no cookie, certificate or proxy login that the process has set up.
// Their timeouts count silence, not the whole transfer.
const anyAddress = new Agent();
const publicOnly = new Agent({ connect: { lookup: lookupPublic } });

type Request = { method: 'GET' | 'HEAD' | 'PUT' | 'POST' | 'PATCH'; headers?: Record<string, string>; body?: Readable };

export type TransferOptions = {
  signal?: AbortSignal;
  onProgress?: (progress: TransferProgress) => void;
  /** How often a PUT is repeated, or a transfer that makes no headway is resumed. Default 4, or 8 for tus. */
  retries?: number;
};
export type TransferProgress = { direction: 'upload' | 'download'; name: string; bytes: number; size: number };

export function backoff({ retries = 4, signal }: TransferOptions) {
  const shouldRetry = ({ error }: { error: Error }) => error instanceof TransferError && error.transient;
  return { retries, signal, minTimeout: 500, maxTimeout: 10_000, shouldRetry };
}

export async function send(to: Destination, { method, headers, body }: Request, signal?: AbortSignal) {
  const dispatcher = to.publicOnly ? publicOnly : anyAddress;
  try {
    return await request(to.url, { method, headers: { ...to.headers, ...headers }, body, signal, dispatcher });
  } catch (error) {
    signal?.throwIfAborted();
    throw connectionError(error);
  }
}

export function refuseExpired({ expiresAt }: Target): void {
  if (expiresAt && Date.parse(expiresAt) < Date.now()) throw new TransferError('The target has expired.');
}
