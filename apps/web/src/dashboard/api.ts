import { useEffect, useState } from 'preact/hooks';

/** Fires `signed-out` when the server stops accepting the session, and `changed` after each action. */
export const events = new EventTarget();

export class ApiError extends Error {
  /** `status` is 0 when there was no answer. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

const TIMEOUT_MS = 20_000;
const RETRY_MS = 2000;

/** Addresses are relative to the page, so the dashboard works under any prefix. */
export async function ask<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const response = await fetch(`admin/api/${path}`, {
    method,
    signal: AbortSignal.timeout(TIMEOUT_MS),
    ...(body && { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } }),
  }).catch(() => {
    throw new ApiError(0, 'The server is not answering.');
  });
  const answer: unknown = await response.json().catch(() => undefined);
  if (response.status === 401) events.dispatchEvent(new Event('signed-out'));
  if (!response.ok) {
    const { error } = (answer ?? {}) as { error?: { message: string } };
    throw new ApiError(response.status, error?.message ?? `The server answered HTTP ${response.status}.`);
  }
  if (method !== 'GET') events.dispatchEvent(new Event('changed'));
  return answer as Answer;
}

export type Live<Data> = { data?: Data; error?: ApiError };

/** Reads `path` now, after each action, and again and again while the tab shows. An error keeps the last data. */
export function useLive<Data>(path: string, everyMs: (data: Data) => number): Live<Data> {
  return usePoll(path, () => ask<Data>('GET', path), everyMs);
}

export function usePoll<Data>(key: string, read: () => Promise<Data>, everyMs: (data: Data) => number): Live<Data> {
  const [live, setLive] = useState<Live<Data>>({});
  useEffect(() => {
    const gone = new AbortController();
    let timer: number | undefined;
    let turn = 0;
    async function poll() {
      clearTimeout(timer);
      const [mine, began] = [++turn, performance.now()];
      const next: Live<Data> = await read().then(
        (data) => ({ data }),
        (error: ApiError) => ({ error }),
      );
      if (mine !== turn || gone.signal.aborted) return;
      setLive(({ data }) => ({ data, ...next }));
      // A slow answer is asked for less often, so that watching a struggling server does not add to its trouble.
      const waitMs = Math.max(next.data ? everyMs(next.data) : RETRY_MS, 3 * (performance.now() - began));
      timer = setTimeout(wake, waitMs);
    }
    const wake = () => void (document.hidden || poll());
    events.addEventListener('changed', wake, { signal: gone.signal });
    document.addEventListener('visibilitychange', wake, { signal: gone.signal });
    void poll();
    return () => (gone.abort(), clearTimeout(timer));
  }, [key]);
  return live;
}
