import { z } from 'zod';

/** What an adapter needs to find a request again, from any process. It is stored as JSON. */
export type Handle = Record<string, string>;

export type Status =
  | { state: 'queued' | 'running' }
  | { state: 'done'; urls: string[] }
  /** `failed` is the provider's own word that nothing was made. `lost` may have been made, and billed. */
  | { state: 'failed' | 'lost'; reason: string };

/** A service that runs models. Each method makes its requests once, and throws `Unanswered` or `Refused`. */
export interface Adapter {
  readonly name: string;
  /** Results may be fetched from here even if it is a private address, since the operator named it. */
  readonly url: string;
  /** Gives what a model's input calls the file. */
  upload(file: File, signal: AbortSignal): Promise<string>;
  submit(model: string, input: object, signal: AbortSignal): Promise<Handle>;
  poll(handle: Handle, signal: AbortSignal): Promise<Status>;
  cancel(handle: Handle, signal: AbortSignal): Promise<void>;
}

/** A request's id, which is stored and goes into addresses as it is. */
export const RequestId = z.string().regex(/^[\w-]{1,200}$/);

const MAX_DEPTH = 16;

/** The addresses in a model's output, whatever its shape, in order. */
export function urlsIn(output: unknown, depth = 0): string[] {
  if (typeof output === 'string') return /^https?:\/\/\S+$/.test(output) ? [output] : [];
  if (typeof output !== 'object' || output === null || depth > MAX_DEPTH) return [];
  return Object.entries(output).flatMap(([key, value]) => (key.includes('prompt') ? [] : urlsIn(value, depth + 1)));
}
