import getPort from 'get-port';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { CliError } from '../exit.js';

export const LOOPBACK = '127.0.0.1';

/** Below the range that Linux gives to outgoing connections, so that none takes it while its server restarts. */
export function freePort(): Promise<number> {
  return getPort({ host: LOOPBACK, port: Array.from({ length: 20 }, () => randomInt(15_000, 32_000)) });
}

export async function assertPortFree(host: string, port: number): Promise<void> {
  await using server = createServer().listen(port, host);
  await once(server, 'listening').catch((error: NodeJS.ErrnoException) => {
    const problem = error.code === 'EADDRINUSE' ? 'is already in use' : `cannot be used on ${host} (${error.code})`;
    throw new CliError('failed', `Port ${port} ${problem}. Set PORT to another.`);
  });
}

/** The host in a URL that reaches a server bound to this address. */
export function hostFor(bind: string): string {
  if (bind === '0.0.0.0' || bind === '::') return LOOPBACK;
  return bind.includes(':') ? `[${bind}]` : bind;
}
