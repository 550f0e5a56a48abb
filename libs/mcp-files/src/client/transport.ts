import { StreamableHTTPClientTransport, type StreamableHTTPClientTransportOptions } from '@modelcontextprotocol/client';
import type { Endpoint } from './resolve-target.js';

type Send = StreamableHTTPClientTransport['send'];

/** The SDK's HTTP transport, which also learns what targets are resolved against, and notices a lost answer. */
export class FilesTransport extends StreamableHTTPClientTransport {
  /** Where MCP requests really end up, after redirects, and with which credential. */
  endpoint?: Endpoint;

  constructor(url: URL, options: StreamableHTTPClientTransportOptions = {}) {
    super(url, {
      ...options,
      fetch: async (to, init) => {
        const response = await (options.fetch ?? fetch)(to, init);
        const headers = new Headers(init?.headers);
        if (response.ok && headers.has('mcp-method')) {
          this.endpoint = { url: new URL(response.url), authorization: headers.get('authorization') ?? undefined };
        }
        return response;
      },
    });
  }

  /** The SDK leaves a request whose stream has broken to wait out its timeout, but fails one whose `send` fails. */
  override async send(...[message, options]: Parameters<Send>): Promise<void> {
    if (!('method' in message && /^(tools\/call|tasks\/)/.test(message.method))) return super.send(message, options);
    const ended = Promise.withResolvers<void>();
    await super.send(message, { ...options, onRequestStreamEnd: () => setImmediate(ended.resolve) });
    // An answer in plain JSON has no stream, so for that this never settles.
    await ended.promise;
    // If the stream held the answer, the request has settled by now, and this changes nothing.
    throw new Error('The connection ended before the answer came.');
  }
}
