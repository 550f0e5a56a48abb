import { once } from 'node:events';
import { connect as connectTcp, createServer } from 'node:net';
import { connectTo } from '../support/index.js';

/**
 * Sends a file with our client through a balancer over two replicas. The connection is cut at 20, 40 and 60% of the
 * file, and at 80% the replica that has it is killed. After each break the other replica takes over.
 */
export async function brokenUpload({ path, size }, apiKey, replicas) {
  const breaks = [];
  let [position, sentBytes] = [0, 0];
  const startedAt = Date.now();
  const seconds = () => (Date.now() - startedAt) / 1000;

  const balancer = createServer((client) => {
    const replica = replicas[breaks.length % 2];
    const upstream = connectTcp(Number(new URL(replica.origin).port), '127.0.0.1');
    const cut = () => [client, upstream].forEach((socket) => socket.destroy());
    let isSending = false;
    for (const socket of [client, upstream]) socket.on('error', cut).on('close', cut);
    client.pipe(upstream).pipe(client);
    client.on('data', (chunk) => {
      const offset = /^PATCH [^]*?upload-offset: (\d+)/.exec(chunk.toString('latin1', 0, 1000))?.[1];
      if (offset) [position, isSending] = [Number(offset), true];
      if (offset && breaks.length > 0) breaks.at(-1).resumedAt = position;
      if (!isSending) return;
      position += chunk.length;
      sentBytes += chunk.length;
      if (breaks.length === 4 || position < (size * (breaks.length + 1)) / 5) return;
      isSending = false;
      breaks.push({ fault: breaks.length < 3 ? 'cut' : 'killed', at: position, seconds: seconds() });
      if (breaks.length < 4) cut();
      else replica.process.signal('SIGKILL');
    });
  }).listen(0, '127.0.0.1');
  await once(balancer, 'listening');

  try {
    await using client = await connectTo({ url: `http://127.0.0.1:${balancer.address().port}/mcp`, apiKey });
    let uploadSeconds;
    const { job } = await client.run('add_media', { files: [path] }, { onTask: () => (uploadSeconds ??= seconds()) });
    return { asset: job.outputs[0], breaks, resentBytes: sentBytes - size, uploadSeconds, jobSeconds: seconds() };
  } finally {
    balancer.close();
  }
}
