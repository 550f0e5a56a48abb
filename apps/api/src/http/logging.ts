import type { IncomingMessage, ServerResponse } from 'node:http';
import { Config } from '@renderhall/config';
import { LoggerModule } from 'nestjs-pino';

/** What follows these in a path is a ticket, and a path that we do not know could be a mistyped one. */
const ROUTE = /^\/(mcp\/(uploads|downloads)|mcp|media|upload|web|admin|metrics|healthz|readyz)\b/;
const POLLED = ['/healthz', '/readyz', '/metrics', '/admin'];
const METHOD = /^[a-z]+(\/[a-z_]+){0,2}$/;

/** Only what is named here reaches the log: no other header, no query and no body. */
function describeRequest({ method, originalUrl, url, headers }: IncomingMessage & { originalUrl?: string }) {
  const mcpMethod = METHOD.exec(String(headers['mcp-method'] ?? ''))?.[0];
  return { method, route: ROUTE.exec(originalUrl ?? url ?? '')?.[0], mcpMethod };
}

/** The MCP endpoint leaves this on a request that it has let in. */
const accountIn = ({ auth }: IncomingMessage & { auth?: { clientId: string } }) => auth?.clientId;

function levelOf(request: IncomingMessage, { statusCode }: ServerResponse) {
  if (statusCode >= 500) return 'error';
  const { method, route = '', mcpMethod } = describeRequest(request);
  const isPoll = mcpMethod === 'tasks/get' || (method === 'GET' && POLLED.includes(route));
  return isPoll && statusCode < 400 ? 'debug' : 'info';
}

export const LoggingModule = LoggerModule.forRootAsync({
  inject: [Config],
  useFactory: (config: Config) => ({
    pinoHttp: {
      level: config.logLevel,
      wrapSerializers: false,
      serializers: { req: describeRequest, res: ({ statusCode }: ServerResponse) => ({ statusCode }) },
      customLogLevel: levelOf,
      customSuccessObject: (request, _response, line: object) => ({ ...line, accountId: accountIn(request) }),
      customErrorObject: (request, _response, _error, line: object) => ({ ...line, accountId: accountIn(request) }),
    },
  }),
});
