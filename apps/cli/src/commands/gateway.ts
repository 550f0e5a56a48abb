import { createRelay } from '@renderhall/mcp-files';
import type { Command } from 'commander';
import { createHash, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { connectToServer, findServer } from '../client/connection.js';
import { CliError, stopSignal } from '../exit.js';
import { Home } from '../stack/home.js';
import { hostFor, LOOPBACK } from '../stack/ports.js';
import { Secrets } from '../stack/secrets.js';
import { wholeNumber } from './numbers.js';

export function addGateway(program: Command): void {
  program
    .command('gateway')
    .description('relay MCP and its files, for clients that cannot reach the server')
    .option('--port <port>', 'the port to listen on', wholeNumber('a port, or 0 for any', 0, 65_535), 7421)
    .option('--bind <address>', 'the address to listen on', LOOPBACK)
    .action(gateway);
}

async function gateway({ port, bind }: { port: number; bind: string }): Promise<void> {
  const stopAsked = once(stopSignal(), 'abort');
  const given = process.env.RENDERHALL_GATEWAY_KEY;
  if (given && given.length < 16) throw new CliError('badInput', 'RENDERHALL_GATEWAY_KEY needs 16 characters or more.');
  // A wrong address or key is named now, rather than to each caller.
  await (await connectToServer()).close();

  const secrets = new Secrets(new Home(process.env.RENDERHALL_HOME).subfolder('secrets'));
  const upstream = findServer();
  const principal = holderOf(given || secrets.get('gateway-key'));
  const relay = createRelay({ ...upstream, principal, secret: secrets.get('gateway-secret') });
  // An upload may take hours, so only silence ends one.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60_000 }, relay)
    .setTimeout(600_000)
    .listen(port, bind);
  await once(server, 'listening').catch(({ code }: NodeJS.ErrnoException) => {
    throw new CliError('failed', `Cannot listen on ${bind}, port ${port} (${code}). Set --port or --bind.`);
  });

  console.log(`The gateway to ${upstream.url} is ready. Ctrl-C stops it.

  MCP address  http://${hostFor(bind)}:${(server.address() as AddressInfo).port}/mcp
  Key          in ${given ? 'RENDERHALL_GATEWAY_KEY' : secrets.path('gateway-key')}`);
  await stopAsked;
  server.close().closeAllConnections();
}

/** The principal is the key's hash, so changing the key also ends every target that was given out under it. */
function holderOf(key: string) {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  const expected = hash(key);
  return ({ headers }: IncomingMessage) => {
    const [, sent = ''] = /^Bearer (.+)$/i.exec(headers.authorization ?? '') ?? [];
    return timingSafeEqual(hash(sent), expected) ? expected.toString('hex') : undefined;
  };
}
