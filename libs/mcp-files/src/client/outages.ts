import { setTimeout as sleep } from 'node:timers/promises';
import {
  INTERNAL_ERROR,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  UnauthorizedError,
} from '@modelcontextprotocol/client';

/** Longer than a server's restart, or the minute of a rate limit. */
const OUTAGE_MS = 120_000;

/**
 * Sends a request again, for as long as an outage may last, while its failures pass `mayRepeat`. p-retry will not do:
 * `fetch` fails with a TypeError, and it gives up on any that it does not recognise.
 */
export async function throughOutage<Answer>(
  request: () => Promise<Answer>,
  mayRepeat: (error: Error) => boolean,
  signal?: AbortSignal,
): Promise<Answer> {
  const giveUpAt = Date.now() + OUTAGE_MS;
  for (let delayMs = 250; ; delayMs = Math.min(delayMs * 2, 5000)) {
    try {
      return await request();
    } catch (error) {
      if (!mayRepeat(error as Error) || Date.now() > giveUpAt) throw error;
      await sleep(delayMs, undefined, { signal });
    }
  }
}

/** Whether the same request could succeed later. */
export function isTransient(error: Error): boolean {
  if (error instanceof SdkHttpError) return error.status >= 500 || [408, 429].includes(error.status);
  if (error instanceof SdkError) return error.code === SdkErrorCode.RequestTimeout;
  if (error instanceof ProtocolError) return error.code === INTERNAL_ERROR;
  return !(error instanceof UnauthorizedError);
}

/** Whether the server is known not to have acted on the request, so that even a tool call may be sent again. */
export function wasNotProcessed(error: Error): boolean {
  if (error instanceof SdkHttpError) return error.status === 429;
  return (error.cause as { code?: unknown } | undefined)?.code === 'ECONNREFUSED';
}
