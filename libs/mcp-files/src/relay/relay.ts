import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { TransferError } from '../client/errors.js';
import { resolveTarget, type TargetPolicy } from '../client/resolve-target.js';
import { hangUpAfterAnswer, readJson, RequestRefused } from '../wire/request-body.js';
import type { Target } from '../wire/targets.js';
import { Message } from './exchange.js';
import { forward } from './forward.js';
import { Tickets, type Contents } from './tickets.js';
import { relayDownload, relayResumable, relayUpload, type Transfer } from './transfers.js';

export type RelayOptions = TargetPolicy & {
  /** The MCP address of the one server behind the relay. */
  url: string | URL;
  /** The relay's own bearer token for that server. */
  token?: string;
  /** Who is calling, by the request's credential. Nobody gets a 401. */
  principal: (request: IncomingMessage) => string | undefined | Promise<string | undefined>;
  /** Seals states and targets: at least 32 random bytes, the same on every instance, and unknown to callers. */
  secret: string | Uint8Array;
  /** The largest MCP message. Default 32 MiB. */
  maxMessageBytes?: number;
};

type Kind = Exclude<keyof Contents, 'state'>;
const RELAYS: { [K in Kind]: (contents: Contents[K], transfer: Transfer) => Promise<void> } = {
  upload: relayUpload,
  resumable: relayResumable,
  download: relayDownload,
};
const ROUTE = /^\/mcp(?:\/(upload|resumable|download)\/([\w.-]+)|\/)?(?:\?|$)/;

/** Serves `/mcp` and the targets under it, for callers that cannot reach the server or its storage. It keeps no state. */
export function createRelay(options: RelayOptions): RequestListener {
  const { token, secret, maxMessageBytes = 32 * 1024 * 1024 } = options;
  if (secret.length < 32) throw new Error('The relay’s secret must have at least 32 bytes.');
  const upstream = { url: new URL(options.url), authorization: token && `Bearer ${token}` };
  const resolve = (target: Target) => resolveTarget(target, upstream, options);

  async function serve(request: IncomingMessage, response: ServerResponse, signal: AbortSignal): Promise<void> {
    if (request.headers.origin) return refuse(response, 403, 'The gateway does not serve web pages.');
    const principal = await options.principal(request);
    if (!principal) return refuse(response, 401, 'Send the gateway’s key.', { 'www-authenticate': 'Bearer' });
    const tickets = new Tickets(secret, principal);

    async function transfer<K extends Kind>(kind: K, ticket: string): Promise<void> {
      const contents = await tickets.open(kind, ticket);
      if (!contents) return refuse(response, 403, 'This target has expired, or is not yours.');
      await RELAYS[kind](contents, { request, response, to: resolve(contents.target), signal });
    }

    const [path, kind, ticket] = ROUTE.exec(request.url ?? '') ?? [];
    if (!path) return refuse(response, 404, 'The MCP address ends in /mcp.');
    if (ticket) return transfer(kind as Kind, ticket);
    if (request.method !== 'POST') return refuse(response, 405, 'MCP messages are posted.', { allow: 'POST' });

    const message = Message.safeParse(await readJson(request, { maxBytes: maxMessageBytes })).data;
    if (!message) return refuse(response, 400, 'The body must be one JSON-RPC message.');
    await forward(message, response, { upstream, hop: { tickets, resolve }, headers: request.headers, signal });
  }

  return (request, response) => {
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    hangUpAfterAnswer(request, response);
    serve(request, response, gone.signal).catch((error: unknown) => {
      // A broken connection is the only way to take back a 200.
      if (response.headersSent) response.destroy();
      else if (error instanceof RequestRefused) refuse(response, error.status, error.message);
      else if (error instanceof TransferError) refuse(response, error.transient ? 502 : 400, error.message);
      else refuse(response, 500, 'The gateway failed.');
    });
  };
}

function refuse(response: ServerResponse, status: number, reason: string, headers = {}): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8', ...headers }).end(reason);
}
