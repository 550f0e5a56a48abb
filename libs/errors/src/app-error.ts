import { ERRORS, type ErrorCode } from './catalogue.js';

const MAX_MESSAGE_LENGTH = 8000;

/** An error as callers see it and as rows store it. */
export type Failure = { code: ErrorCode; message: string };

/** An error whose message is written for the caller. Detail that is only for the log goes in `cause`. */
export class AppError extends Error {
  override readonly name = 'AppError';

  constructor(
    readonly code: ErrorCode,
    message: string,
    options?: ErrorOptions,
  ) {
    super(fitMessage(message), options);
  }

  /** Anything unforeseen is our fault, and its text is not for the caller. */
  static from(error: unknown): AppError {
    if (error instanceof AppError) return error;
    return new AppError('INTERNAL', 'The server hit an unexpected error. Try again.', { cause: error });
  }

  get retryable(): boolean {
    return ERRORS[this.code].retryable;
  }

  get failure(): Failure {
    return { code: this.code, message: this.message };
  }
}

/** A message can quote the caller's own text, of any length, and Postgres holds no NUL or half a surrogate pair. */
export function fitMessage(message: string): string {
  const half = MAX_MESSAGE_LENGTH / 2;
  const short = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, half)}…${message.slice(1 - half)}` : message;
  return short.replaceAll('\0', '\uFFFD').toWellFormed();
}
