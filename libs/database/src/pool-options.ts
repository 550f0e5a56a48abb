import { Socket } from 'node:net';
import type pg from 'pg';

/** The longest that a transaction or a lock is held, and so the longest that a statement rightly waits. */
export const LONGEST_WAIT_MS = 60_000;

/** Either end may freeze. Postgres ends a transaction that is idle for `idleMs`, which frees its locks. */
export function poolOptions(connectionString: string, idleMs: number): pg.PoolConfig {
  return {
    connectionString,
    connectionTimeoutMillis: 10_000,
    // pg's own `query_timeout` leaves the connection open, and Prisma would return it to the pool mid-transaction.
    stream() {
      const socket = new Socket();
      return socket.setTimeout(LONGEST_WAIT_MS + 5000, () => socket.destroy());
    },
    // Prisma's adapter writes and reads times without their zone, which is right only in UTC.
    // PgBouncer would refuse these as options of the connection.
    // oxlint-disable-next-line no-misused-promises -- pg-pool awaits it, whatever its type says.
    onConnect: (client) => client.query(`SET TimeZone = 'UTC'; SET idle_in_transaction_session_timeout = ${idleMs}`),
  };
}
