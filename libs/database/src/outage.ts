import { AppError } from '@renderhall/errors';
import { z } from 'zod';

/** pg gives these errors no code, and Prisma passes them on as they are. The last is Prisma's, for a full pool. */
const MESSAGES =
  /^(Connection terminated|timeout exceeded when trying to connect|Client has encountered a connection error)|Unable to start a transaction in the given time/;
/** Prisma's adapter knows only four of the ways in which a socket fails. */
const SOCKET_CODES = ['EAI_AGAIN', 'EHOSTUNREACH', 'ENETUNREACH'];

const Unreachable = z.object({ kind: z.enum(['DatabaseNotReachable', 'ConnectionClosed', 'SocketTimeout']) });
/** SQLSTATEs: a broken connection, a lack of resources, starting or stopping, a standby, a transaction left idle. */
const Refusing = z.object({ originalCode: z.string().regex(/^(08|53|57P|25006|25P03)/) });
const FromAdapter = z.object({
  meta: z.object({ driverAdapterError: z.object({ cause: z.union([Unreachable, Refusing]) }) }),
});

/** Whether an error from `Database` means that Postgres is away or too busy, so the same request may work later. */
export function isDatabaseDown(error: unknown): boolean {
  if (FromAdapter.safeParse(error).success) return true;
  const { message = '', code = '' } = (error ?? {}) as Partial<NodeJS.ErrnoException>;
  return MESSAGES.test(message) || SOCKET_CODES.includes(code);
}

export function databaseDown(cause: unknown): AppError {
  return new AppError('DATABASE_UNAVAILABLE', 'Postgres could not be reached, or is too busy. Try again.', { cause });
}
