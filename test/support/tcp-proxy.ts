import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

/** What becomes of a chunk: it goes through, its connection is cut, or its connection falls silent. */
export type Fault = (chunk: Buffer, direction: 'up' | 'down') => 'pass' | 'cut' | 'hang';

/** Stands between a client and one of the run's servers, so that a spec can break the connection for real. */
export async function startProxy(target: string, fault: Fault) {
  const { hostname, port } = new URL(target);
  const sockets = new Set<Socket>();

  function relay(from: Socket, to: Socket, direction: 'up' | 'down') {
    sockets.add(from);
    from.on('error', () => {}).on('close', () => to.destroySoon());
    from.on('data', (chunk: Buffer) => {
      const action = fault(chunk, direction);
      if (action === 'cut') from.destroy();
      else if (action === 'hang') from.pause();
      else to.write(chunk);
    });
  }

  const server = createServer((client) => {
    const upstream = connect(Number(port), hostname);
    relay(client, upstream, 'up');
    relay(upstream, client, 'down');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    [Symbol.dispose]() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
