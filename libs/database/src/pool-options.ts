import { Socket } from 'node:net';
import type pg from 'pg';

/** The longest transaction, and so the longest that a statement rightly waits for a lock. */
export const TRANSACTION_MS = 60_000;
/** Postgres ends a transaction that is idle for this long, which frees the locks of a frozen process. */
export const IDLE_MS = 15_000;

export function poolOptions(connectionString: string, idleMs = IDLE_MS): pg.PoolConfig {
  return {
    connectionString,
    connectionTimeoutMillis: 10_000,
    // For a frozen Postgres. After pg's own `query_timeout`, Prisma would return the connection mid-transaction.
    stream() {
      const socket = new Socket();
      return socket.setTimeout(TRANSACTION_MS + 5000, () => socket.destroy());
    },
    // Prisma's adapter writes and reads times without their zone, which is right only in UTC.
    // PgBouncer would refuse these as options of the connection.
    // oxlint-disable-next-line no-misused-promises -- pg-pool awaits it, whatever its type says.
    onConnect: (client) => client.query(`SET TimeZone = 'UTC'; SET idle_in_transaction_session_timeout = ${idleMs}`),
  };
}
