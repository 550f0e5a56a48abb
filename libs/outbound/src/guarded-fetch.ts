import { lookupPublic, TransferError } from '@renderhall/mcp-files';
import { Agent, fetch, type RequestInit, type Response } from 'undici';
import { privateAddress, vetUrl } from './url-policy.js';

const SILENCE = { headersTimeout: 30_000, bodyTimeout: 30_000 };
const anyAddress = new Agent(SILENCE);
const publicOnly = new Agent({ ...SILENCE, connect: { lookup: lookupPublic } });

/**
 * One request to a URL that a caller chose. It follows no redirect, and throws URL_REFUSED if the URL, or the
 * address that its name leads to, is private.
 */
export async function guardedFetch(
  subject: string,
  target: URL | null,
  privateOrigins: string[],
  init: Pick<RequestInit, 'method' | 'body' | 'signal'> & { headers: Record<string, string> },
): Promise<Response> {
  const url = vetUrl(subject, target, privateOrigins);
  const dispatcher = privateOrigins.includes(url.origin) ? anyAddress : publicOnly;
  const headers = { 'user-agent': 'Renderhall', ...init.headers };
  return fetch(url, { ...init, headers, dispatcher, redirect: 'manual' }).catch((error: Error) => {
    throw error.cause instanceof TransferError ? privateAddress(subject, url) : error;
  });
}

/** Words a network failure by its code alone, because a library's own message can quote the URL. */
export function networkFault(error: unknown): { problem: string; code?: string } {
  const code = (error as { cause?: { code?: string } }).cause?.code;
  return { problem: `the connection failed${code ? ` (${code})` : ''}.`, code };
}
