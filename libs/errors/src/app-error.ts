import { ERRORS, type ErrorCode } from './catalogue.js';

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
    super(message, options);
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
