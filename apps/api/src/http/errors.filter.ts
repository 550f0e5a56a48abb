import type { ServerResponse } from 'node:http';
import { Catch, HttpException, Logger, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { ErrorCode } from '@renderhall/errors';
import type { FastifyReply } from 'fastify';
import { explain, isOutage, RETRY_AFTER_SECONDS } from './outage.js';

const STATUS: Partial<Record<ErrorCode, number>> = {
  INVALID_ARGUMENT: 400,
  UPLOAD_INCOMPLETE: 400,
  NOT_FOUND: 404,
  UPLOAD_CONFLICT: 409,
  LIMIT_EXCEEDED: 413,
};

/** What the caller is told of an error. Our own faults are logged too, and an outage sets Retry-After. */
export function answerFor(error: unknown, response: Pick<ServerResponse, 'setHeader'>, log: Logger) {
  if (error instanceof HttpException) return { status: error.getStatus(), body: { error: { message: error.message } } };
  const err = explain(error);
  const status = isOutage(err.code) ? 503 : (STATUS[err.code] ?? 500);
  if (status === 503) response.setHeader('retry-after', RETRY_AFTER_SECONDS);
  if (status >= 500) log.error({ err }, 'request failed');
  return { status, body: { error: err.failure } };
}

/** Errors outside MCP, as JSON with a message for the caller. */
@Catch()
export class ErrorsFilter implements ExceptionFilter {
  private readonly log = new Logger(ErrorsFilter.name);

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    // The caller hung up, which is its right.
    if (reply.raw.destroyed || reply.raw.socket?.destroyed) return;
    // Node would otherwise read a refused upload to its end, to keep the connection.
    if (!reply.request.raw.complete) reply.header('connection', 'close');
    reply.header('x-content-type-options', 'nosniff');
    const { status, body } = answerFor(error, reply.raw, this.log);
    reply.status(status).send(body);
  }
}
