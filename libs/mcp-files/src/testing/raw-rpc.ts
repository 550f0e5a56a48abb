export const FILES = 'io.modelcontextprotocol/files';

/** One hand-made 2026-07-28 request, for tests that look at the wire. Returns the HTTP status and the message. */
export async function rpc(...request) {
  const response = await post(...request);
  return { status: response.status, ...(await response.json()) };
}

/** The same, but with the response unread, for one that is a stream. */
export const post = (url, ...request) => fetch(url, requestFor(...request));

export function requestFor(method, params = {}, { capabilities = {}, token, headers } = {}) {
  const name = params.name ?? params.taskId ?? params.uri;
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
  return {
    method: 'POST',
    headers: {
      'content-type': 'application/json',
      accept: 'application/json, text/event-stream',
      'mcp-protocol-version': '2026-07-28',
      'mcp-method': method,
      ...(name && { 'mcp-name': name }),
      ...(token && { authorization: `Bearer ${token}` }),
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } }),
  };
}
