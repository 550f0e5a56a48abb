import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect, it } from '@jest/globals';
import { ask } from './http.js';

it('follows no redirect, quotes no refused key, and knows a request that was never sent', async () => {
  const paths = [];
  const server = createServer((request, response) => {
    paths.push(request.url);
    response.writeHead(Number(request.url.slice(1)), { location: '/200' }).end(request.headers.authorization);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const endpoint = {
    name: 'It',
    url: `http://127.0.0.1:${server.address().port}`,
    headers: { authorization: 'secret' },
  };
  const errorAt = (path) =>
    ask(endpoint, path, { body: {}, signal: AbortSignal.timeout(10_000) }).catch((error) => error);

  expect(await errorAt('/307')).toMatchObject({
    code: 'GENERATION_FAILED',
    message: expect.not.stringContaining('secret'),
  });
  for (const path of ['/401', '/403']) expect((await errorAt(path)).message).not.toContain('secret');
  expect(await errorAt('/502')).toMatchObject({ code: 'PROVIDER_UNAVAILABLE', mayHaveRun: true, cause: '…' });
  await once(server.close(), 'close');
  expect(await errorAt('/200')).toMatchObject({ code: 'PROVIDER_UNAVAILABLE', mayHaveRun: false });
  expect(paths).toEqual(['/307', '/401', '/403', '/502']);
});
