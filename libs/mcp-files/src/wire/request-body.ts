import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { MAX_DEPTH, MAX_VALUES, shapeOf } from './json-shape.js';

const LINGER_MS = 5000;

/** A request that is turned away before it is understood, with the HTTP status that says why. */
export class RequestRefused extends Error {
  override readonly name = 'RequestRefused';

  constructor(
    readonly status: number,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export type BodyLimits = {
  maxBytes: number;
  /** For the whole body. Default: two minutes. */
  timeoutMs?: number;
  /** Sees the size of each chunk before it is kept, and may throw a RequestRefused. */
  onBytes?: (count: number) => void;
};

/** Reads a body within limits of size and time. A refusal leaves the connection open, to carry the answer. */
export async function readBody(request: IncomingMessage, limits: BodyLimits): Promise<Buffer> {
  const { maxBytes, timeoutMs = 120_000, onBytes } = limits;
  const { 'content-length': declared, 'content-encoding': encoding = 'identity' } = request.headers;
  const tooLarge = () => new RequestRefused(413, `The body is over the limit of ${maxBytes} bytes.`);
  if (Number(declared) > maxBytes) throw tooLarge();
  if (encoding !== 'identity') throw new RequestRefused(415, 'Send the body with no Content-Encoding.');

  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), request.destroyed ? 0 : timeoutMs);
  const chunks: Buffer[] = [];
  let bytes = 0;
  const keep = (chunk: Buffer) => {
    try {
      if ((bytes += chunk.length) > maxBytes) throw tooLarge();
      onBytes?.(chunk.length);
      chunks.push(chunk);
    } catch (refusal) {
      stop.abort(refusal);
    }
  };
  try {
    await once(request.on('data', keep), 'end', { signal: stop.signal });
    return Buffer.concat(chunks);
  } catch {
    if (stop.signal.reason instanceof RequestRefused) throw stop.signal.reason;
    throw new RequestRefused(408, `The whole body must arrive within ${timeoutMs / 1000} s.`);
  } finally {
    clearTimeout(timer);
    request.off('data', keep);
  }
}

/** The same for JSON, which must also be shallow and small enough for any code to walk. */
export async function readJson(request: IncomingMessage, limits: BodyLimits): Promise<unknown> {
  const body = await readBody(request, limits);
  const { depth, values } = shapeOf(body);
  if (depth > MAX_DEPTH)
    throw new RequestRefused(400, `The JSON is nested ${depth} deep, and the limit is ${MAX_DEPTH}.`);
  if (values > MAX_VALUES)
    throw new RequestRefused(413, `The JSON has ${values} values, and the limit is ${MAX_VALUES}.`);
  try {
    return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch {
    // The parser's own message quotes the body, which may hold a file.
    throw new RequestRefused(400, 'The body is not JSON in UTF-8.', { cause: new SyntaxError() });
  }
}

/**
 * Hangs up on a sender that is still sending a while after its answer. Node would read on for ever, and hanging up
 * at once would reset the connection before the sender has read why.
 */
export function hangUpAfterAnswer(request: IncomingMessage, response: ServerResponse): void {
  response.once('finish', () => {
    if (!request.complete) setTimeout(() => request.complete || request.socket.destroy(), LINGER_MS).unref();
  });
}
