import { once } from 'node:events';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Endpoint } from '../client/resolve-target.js';
import { Exchange, Message } from './exchange.js';
import type { Hop } from './swap-targets.js';

/** The caller's credential and cookies are not among these. */
const REQUEST_HEADERS = /^(accept|content-type|mcp-.+)$/;
const RESPONSE_HEADERS = /^(content-type|retry-after|mcp-.+)$/;

export type Forward = { upstream: Endpoint; hop: Hop; headers: IncomingHttpHeaders; signal: AbortSignal };

/** Posts one message upstream with the gateway's own credential, and passes back its answer or its stream. */
export async function forward(message: Message, response: ServerResponse, options: Forward): Promise<void> {
  const { upstream, hop, signal } = options;
  const exchange = new Exchange(message, hop);
  const outbound = await exchange.outbound();
  if (!outbound) return reply(response, 200, exchange.refusedState());

  let problem = 'The server behind the gateway did not answer.';
  try {
    const headers = pick(Object.entries(options.headers), REQUEST_HEADERS);
    if (upstream.authorization) headers['authorization'] = upstream.authorization;
    // After a redirect, `path` targets and our credential would belong to an address that no operator chose.
    const request = { method: 'POST', headers, body: JSON.stringify(outbound), signal, redirect: 'error' } as const;
    const answer = await fetch(upstream.url, request);
    const passed = pick(answer.headers, RESPONSE_HEADERS);

    if (answer.body && passed['content-type']?.startsWith('text/event-stream')) {
      response.writeHead(answer.status, { ...passed, 'cache-control': 'no-store' }).flushHeaders();
      // Comments keep an idle stream alive through proxies.
      const parser = new EventSourceParserStream({ onComment: () => response.write(':\n\n') });
      for await (const { data } of answer.body.pipeThrough(new TextDecoderStream()).pipeThrough(parser)) {
        const inbound = data && (await exchange.inbound(Message.parse(JSON.parse(data))));
        if (inbound && !response.write(event(inbound))) await once(response, 'drain', { signal });
      }
    } else {
      const body = await answer.text();
      if (answer.status === 202) return void response.writeHead(202).end();
      // The server has not acted on it, so the caller may safely send it again.
      if (answer.status === 429) return void response.writeHead(429, passed).end(body);
      problem = `The server behind the gateway answered HTTP ${answer.status}.`;
      // Passed on, a refusal of our credential would read as a refusal of the caller's.
      if ([401, 403].includes(answer.status)) throw new Error(problem);
      const inbound = await exchange.inbound(Message.refine(isAnswer).parse(JSON.parse(body)));
      return reply(response, inbound.error ? answer.status : 200, inbound, passed);
    }
  } catch {
    // The error may quote a message or an address, so only `problem` is told.
  }

  const last = exchange.unanswered(problem);
  if (!response.headersSent) reply(response, last.error ? 502 : 200, last);
  else response.end(exchange.isAnswered ? '' : event(last));
}

const isAnswer = ({ result, error }: Message) => Boolean(result ?? error);
const event = (message: Message) => `data: ${JSON.stringify(message)}\n\n`;

function reply(response: ServerResponse, status: number, message: Message, headers = {}): void {
  response.writeHead(status, { ...headers, 'content-type': 'application/json' }).end(JSON.stringify(message));
}

export function pick(headers: Iterable<[string, unknown]>, names: RegExp): Record<string, string> {
  return Object.fromEntries([...headers].flatMap(([name, value]) => (names.test(name) ? [[name, String(value)]] : [])));
}
