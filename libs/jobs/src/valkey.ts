import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Redis } from 'ioredis';

/** A connection that owes an answer for this long is made again. BullMQ's workers block for 10 s at most. */
const SILENCE_MS = 20_000;

/** The connections to Valkey. Nothing kept there is the only copy. */
@Injectable()
export class Valkey implements OnApplicationShutdown {
  private readonly log = new Logger(Valkey.name);
  private readonly connections: Redis[] = [];
  /** Fails soon when Valkey is down, since the reconciler makes up for a lost command. */
  readonly commands: Redis;

  constructor(private readonly config: Config) {
    this.commands = this.connect(2);
  }

  /** With `retries` null, commands wait for as long as Valkey is away. */
  connect(retries: number | null): Redis {
    const connection = new Redis(this.config.redisUrl, { maxRetriesPerRequest: retries, socketTimeout: SILENCE_MS });
    connection.on('error', (err) => this.log.warn({ err }, 'valkey connection failed'));
    this.connections.push(connection);
    return connection;
  }

  async ping(): Promise<void> {
    await this.commands.ping();
  }

  onApplicationShutdown(): void {
    for (const connection of this.connections) connection.disconnect();
  }
}
