import { databaseDown, isDatabaseDown } from '@renderhall/database';
import { AppError, type ErrorCode } from '@renderhall/errors';

const RETRY_AFTER_SECONDS = 5;
export const RETRY_AFTER = { 'retry-after': `${RETRY_AFTER_SECONDS}` };

const OUTAGES: ErrorCode[] = ['DATABASE_UNAVAILABLE', 'QUEUE_UNAVAILABLE', 'STORAGE_UNAVAILABLE', 'DISK_FULL'];

/** Whether the request was sound, and something that the API depends on was not. */
export const isOutage = (code: ErrorCode): boolean => OUTAGES.includes(code);

/** `AppError.from`, but a lost Postgres or Valkey is named. The bucket's errors come named already. */
export function explain(error: unknown): AppError {
  if (error instanceof AppError) return error;
  if (error instanceof Error && error.name === 'MaxRetriesPerRequestError') {
    return new AppError('QUEUE_UNAVAILABLE', 'Valkey could not be reached. Try again.', { cause: error });
  }
  return isDatabaseDown(error) ? databaseDown(error) : AppError.from(error);
}
