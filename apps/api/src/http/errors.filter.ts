import { Catch, HttpException, Logger, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { ErrorCode } from '@renderhall/errors';
import { RequestRefused } from '@renderhall/mcp-files';
import type { FastifyReply } from 'fastify';
import { explain, isOutage, RETRY_AFTER } from './outage.js';

const STATUS: Partial<Record<ErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  UPLOAD_INCOMPLETE: 400,
  NOT_FOUND: 404,
  UPLOAD_CONFLICT: 409,
  LIMIT_EXCEEDED: 413,
};

type Answer = { status: number; headers: Record<string, string>; body: object };

/** What the caller is told of an error. Our own faults are logged too. */
export function answerFor(error: unknown, log: Logger): Answer {
  if (error instanceof HttpException || error instanceof RequestRefused) {
    const status = error instanceof HttpException ? error.getStatus() : error.status;
    return { status, headers: {}, body: { error: { message: error.message } } };
  }
  const err = explain(error);
  const status = isOutage(err.code) ? 503 : (STATUS[err.code] ?? 500);
  if (status >= 500) log.error({ err }, 'request failed');
  return { status, headers: status === 503 ? RETRY_AFTER : {}, body: { error: err.failure } };
}

/** Errors outside MCP, as JSON with a message for the caller. */
@Catch()
export class ErrorsFilter implements ExceptionFilter {
  private readonly log = new Logger(ErrorsFilter.name);

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    // The caller hung up, which is its right.
    if (reply.raw.destroyed || reply.raw.socket?.destroyed) return;
    // The rest of a body that was read in part would block the connection's next request.
    reply.request.raw.resume();
    reply.header('x-content-type-options', 'nosniff');
    const { status, headers, body } = answerFor(error, this.log);
    reply.status(status).headers(headers).send(body);
  }
}
