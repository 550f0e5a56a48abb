import { privateAddress, vetUrl } from '@renderhall/assets';
import { AppError } from '@renderhall/errors';
import { lookupPublic, TransferError } from '@renderhall/mcp-files';
import { Agent, fetch, type Response } from 'undici';

const MAX_REDIRECTS = 5;
const SILENCE = { headersTimeout: 30_000, bodyTimeout: 30_000 };
const anyAddress = new Agent(SILENCE);
const publicOnly = new Agent({ ...SILENCE, connect: { lookup: lookupPublic } });

export class FetchFailed extends AppError {
  constructor(
    name: string,
    problem: string,
    /** Whether the same request could succeed later. */
    readonly transient = false,
  ) {
    super('FETCH_FAILED', `${name} could not be fetched: ${problem}`);
  }
}

/** Words a network failure by its code alone, because a library's own message can quote the URL. */
export function connectionFailed(name: string, error: unknown): FetchFailed {
  const code = (error as { cause?: { code?: string } }).cause?.code;
  return new FetchFailed(name, `the connection failed${code ? ` (${code})` : ''}.`, code !== 'ENOTFOUND');
}

/** GETs a caller's URL. Each hop is judged before it is requested, and so is the address that it connects to. */
export async function openUrl(
  name: string,
  link: string,
  privateOrigins: string[],
  signal: AbortSignal,
): Promise<Response> {
  let next = URL.parse(link);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const url = vetUrl(name, next, privateOrigins);
    const dispatcher = privateOrigins.includes(url.origin) ? anyAddress : publicOnly;
    const headers = { 'user-agent': 'Renderhall', 'accept-encoding': 'identity' };
    const response = await fetch(url, { dispatcher, headers, signal, redirect: 'manual' }).catch((error: Error) => {
      signal.throwIfAborted();
      throw error.cause instanceof TransferError ? privateAddress(name, url) : connectionFailed(name, error);
    });
    const { status } = response;
    if (status === 200) return response;

    await response.body?.cancel().catch(() => {});
    const location = status >= 300 && status < 400 && response.headers.get('location');
    if (!location) throw new FetchFailed(name, `${url.host} answered HTTP ${status}.`, status >= 500 || status === 429);
    next = URL.parse(location, url.href);
  }
  throw new FetchFailed(name, `it redirects more than ${MAX_REDIRECTS} times.`);
}
