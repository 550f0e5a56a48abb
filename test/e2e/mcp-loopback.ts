import { once } from 'node:events';
import { createServer } from 'node:http';
import { afterAll } from '@jest/globals';

/** A web server for one spec file, which notes each address that it is asked for. */
export async function serveOnLoopback(handle) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    handle(new URL(request.url, 'http://loopback'), response);
  }).listen(0, '127.0.0.1');
  afterAll(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address();
  return { origin: `http://127.0.0.1:${port}`, port, requests };
}
