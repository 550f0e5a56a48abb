import { buffer } from 'node:stream/consumers';
import { connect } from '../index.js';
import { afterTest, listen } from './loopback.js';
import { FILES } from './raw-rpc.js';

/**
 * A server that says whatever a test wants, legal or not, and a client connected to it. `answer` gives the result of
 * each tools/call and tasks/* request, and `transfer` serves everything that is not MCP.
 */
export async function scripted({ answer, transfer, settings = { upload: {} }, address = '/mcp', ...clientOptions }) {
  const messages = [];
  const transfers = [];

  const origin = await listen(async (request, response) => {
    if (request.url === '/moved') return response.writeHead(307, { location: '/mcp/?tenant=1' }).end();
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    if (!request.headers['mcp-method']) {
      const { method, url, headers } = request;
      transfers.push({ method, url, headers, body });
      return transfer ? transfer(request, response, transfers.length) : response.writeHead(204).end();
    }

    const { id, method, params } = JSON.parse(body.toString());
    messages.push({ id, method, ...params, at: Date.now() });
    const capabilities = { tools: {}, extensions: settings ? { [FILES]: settings } : {} };
    const cacheable = { ttlMs: 0, cacheScope: 'private' };
    const fixed = {
      'server/discover': { supportedVersions: ['2026-07-28'], capabilities, ...cacheable },
      'tools/list': { tools: [], ...cacheable },
    };
    const result = fixed[method] ?? (await answer({ method, ...params }, { origin, response }));
    if (response.destroyed || response.writableEnded) return;
    const outcome = result.code ? { error: result } : { result: { resultType: 'complete', ...result } };
    response
      .writeHead(200, { 'content-type': 'application/json' })
      .end(JSON.stringify({ jsonrpc: '2.0', id, ...outcome }));
  });

  const client = await connect({ url: origin + address, token: 'mcp-key', approve: () => true, ...clientOptions });
  afterTest(() => client.close());
  return { client, origin, messages, transfers, calls: () => messages.filter(({ method }) => method === 'tools/call') };
}

export const DONE = { content: [{ type: 'text', text: 'Done.' }] };

/** Asks for the given uploads, then completes the retry. */
export function askFor(...targets) {
  return ({ requestState }, { origin }) => {
    if (requestState) return DONE;
    const uploads = targets.map((target) => ({
      fileId: 'file-1',
      credentials: 'omit',
      ...(target.call?.(null, origin) ?? target),
    }));
    return { resultType: 'upload_required', uploads, requestState: 'opaque state' };
  };
}
