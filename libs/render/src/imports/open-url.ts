import { AppError } from '@renderhall/errors';
import { guardedFetch, networkFault } from '@renderhall/outbound';
import type { Response } from 'undici';

const MAX_REDIRECTS = 5;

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

export function connectionFailed(name: string, error: unknown): FetchFailed {
  const { problem, code } = networkFault(error);
  return new FetchFailed(name, problem, code !== 'ENOTFOUND');
}

/** GETs a caller's URL. Each redirect passes the guard again. */
export async function openUrl(
  name: string,
  link: string,
  privateOrigins: string[],
  signal: AbortSignal,
): Promise<Response> {
  let next = URL.parse(link);
  for (let hop = 0; hop <= MAX_REDIRECTS; hop++) {
    const init = { headers: { 'accept-encoding': 'identity' }, signal };
    const response = await guardedFetch(name, next, privateOrigins, init).catch((error: unknown) => {
      signal.throwIfAborted();
      throw error instanceof AppError ? error : connectionFailed(name, error);
    });
    const url = new URL(response.url);
    const { status } = response;
    if (status === 200) return response;

    await response.body?.cancel().catch(() => {});
    const location = status >= 300 && status < 400 && response.headers.get('location');
    if (!location) throw new FetchFailed(name, `${url.host} answered HTTP ${status}.`, status >= 500 || status === 429);
    next = URL.parse(location, url.href);
  }
  throw new FetchFailed(name, `it redirects more than ${MAX_REDIRECTS} times.`);
}
