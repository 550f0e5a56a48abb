import { setInterval as every } from 'node:timers/promises';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Config } from '@renderhall/config';
import pg from 'pg';
import { databaseDown } from './outage.js';
import { IDLE_MS, poolOptions } from './pool-options.js';

/** Locks between processes, for work that waits on another server. They have connections of their own. */
@Injectable()
export class Locks implements OnApplicationShutdown {
  private readonly pool: pg.Pool;

  constructor({ databaseUrl }: Config) {
    this.pool = new pg.Pool(poolOptions(databaseUrl)).on('error', () => {});
  }

  /** The signal fires if the lock is lost, because its connection broke or this process froze. */
  async holding<T>(name: string, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const client = await this.pool.connect().catch(blamePostgres);
    const lost = new AbortController();
    const onError = (error: Error) => lost.abort(databaseDown(error));
    client.on('error', onError);
    try {
      await client.query('BEGIN').catch(blamePostgres);
      await client.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [name]).catch(blamePostgres);
      await using _ = keepAlive(client);
      return await work(lost.signal);
    } finally {
      await client.query('ROLLBACK').catch(onError);
      client.off('error', onError).release(lost.signal.aborted);
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await this.pool.end();
  }
}

/** Keeps Postgres from ending the transaction as idle. */
function keepAlive(client: pg.PoolClient): AsyncDisposable {
  const done = new AbortController();
  async function beat() {
    for await (const _ of every(IDLE_MS / 5, undefined, { signal: done.signal })) await client.query('SELECT');
  }
  const beating = beat().catch(() => {});
  return {
    [Symbol.asyncDispose]() {
      done.abort();
      return beating;
    },
  };
}

function blamePostgres(error: unknown): never {
  throw databaseDown(error);
}
