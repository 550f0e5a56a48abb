import { AppError } from '@renderhall/errors';
import { Agent, fetch, FormData, type Response } from 'undici';
import type { z } from 'zod';

/** A configured service. Its `headers` carry its key, and go to no address but its own. */
export type Endpoint = { name: string; url: string; headers?: Record<string, string> };
export type Asking = { method?: string; body?: object; headers?: Record<string, string>; signal: AbortSignal };

/** Far more than a line of speech, a transcript or a workflow's history. Results are not fetched through here. */
const MAX_ANSWER_BYTES = 64e6;
/** A connection for each request. On a kept one, a close by the server would look like a request that was lost. */
const dispatcher = new Agent({ pipelining: 0, headersTimeout: 0, bodyTimeout: 0, maxResponseSize: MAX_ANSWER_BYTES });
const NEVER_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;
const MAX_DETAIL_CHARACTERS = 500;
const USUAL_WAIT_SECONDS = 5;

/** There was no usable answer. Asking again is harmless only if the provider cannot have acted on the request. */
export class Unanswered extends AppError {
  constructor(
    message: string,
    readonly mayHaveRun: boolean,
    cause?: unknown,
  ) {
    super('PROVIDER_UNAVAILABLE', message, { cause });
  }
}

/** The provider asked for a wait. */
export class Throttled extends Unanswered {
  constructor(
    name: string,
    readonly waitMs: number,
  ) {
    super(`${name} is limiting requests (HTTP 429). Try again later.`, false);
  }
}

/** The provider understood, and said no. */
export class Refused extends AppError {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super('GENERATION_FAILED', message);
  }
}

/** Sends one request, and never sends it again. */
export async function ask({ name, url, headers }: Endpoint, path: string, asking: Asking): Promise<Response> {
  const { body, method = body ? 'POST' : 'GET', signal } = asking;
  const isJson = body !== undefined && !(body instanceof FormData);
  const response = await fetch(url + path, {
    method,
    headers: {
      'user-agent': 'Renderhall',
      ...(isJson && { 'content-type': 'application/json' }),
      ...headers,
      ...asking.headers,
    },
    body: isJson ? JSON.stringify(body) : body,
    redirect: 'manual',
    dispatcher,
    signal,
  }).catch((error: unknown) => {
    throw unanswered(name, error);
  });
  const { ok, status } = response;
  if (ok) return response;

  const key = headers?.['authorization']?.split(' ').at(-1);
  const text = await response.text().catch(() => '');
  const detail = detailOf(key ? text.replaceAll(key, '…') : text);
  if (status === 429) {
    const seconds = Number(response.headers.get('retry-after') ?? Number.NaN);
    throw new Throttled(
      name,
      Math.min(300, Math.max(0.5, Number.isNaN(seconds) ? USUAL_WAIT_SECONDS : seconds)) * 1000,
    );
  }
  if (status >= 500 || status === 408) throw new Unanswered(`${name} answered HTTP ${status}.`, true, detail);
  // Some servers quote part of a key that they turn down.
  const reason = status === 401 ? 'It does not accept the operator’s key.' : detail;
  throw new Refused(`${name} refused the request (HTTP ${status}). ${reason}`.trim(), status);
}

export async function askFor<Schema extends z.ZodType>(
  schema: Schema,
  endpoint: Endpoint,
  path: string,
  asking: Asking,
): Promise<z.output<Schema>> {
  const response = await ask(endpoint, path, asking);
  try {
    return schema.parse(await response.json());
  } catch (error) {
    throw new Unanswered(`${endpoint.name} gave an answer that could not be read.`, true, error);
  }
}

export function unanswered(name: string, error: unknown): Unanswered {
  const { cause, name: kind } = error as Error & { cause?: { code?: string } };
  const code = cause?.code ?? kind;
  return new Unanswered(`The connection to ${name} failed (${code}).`, !NEVER_SENT.test(code), error);
}

export function formOf(fields: Record<string, string | string[] | File | undefined>): FormData {
  const form = new FormData();
  for (const [name, values] of Object.entries(fields))
    for (const value of [values ?? []].flat()) form.append(name, value);
  return form;
}

/** A provider's words, as a message can hold them. */
export function detailOf(text: string): string {
  return text
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
    .slice(0, MAX_DETAIL_CHARACTERS)
    .toWellFormed();
}
