import { Catch, HttpException, Logger, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import { AppError, type ErrorCode } from '@renderhall/errors';
import type { FastifyReply } from 'fastify';

const STATUS: Partial<Record<ErrorCode, number>> = { UPLOAD_INCOMPLETE: 400, NOT_FOUND: 404, STORAGE_UNAVAILABLE: 503 };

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

    if (error instanceof HttpException) {
      reply.status(error.getStatus()).send({ error: { message: error.message } });
      return;
    }
    const err = AppError.from(error);
    const status = STATUS[err.code] ?? 500;
    if (status >= 500) this.log.error({ err }, 'request failed');
    reply.status(status).send({ error: err.failure });
  }
}
