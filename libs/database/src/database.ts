import { Injectable, Module, type OnApplicationShutdown } from '@nestjs/common';
import { PrismaPg } from '@prisma/adapter-pg';
import { Config } from '@renderhall/config';
import { PrismaClient, type Prisma } from './generated/client.js';
import { Locks } from './locks.js';
import { poolOptions, TRANSACTION_MS } from './pool-options.js';

export type Transaction = Prisma.TransactionClient;

@Injectable()
export class Database extends PrismaClient implements OnApplicationShutdown {
  constructor(config: Config) {
    super({
      adapter: new PrismaPg(poolOptions(config.databaseUrl)),
      // Prisma's 2 s and 5 s are too short for a plan of thousands of steps on a machine busy encoding.
      transactionOptions: { maxWait: 10_000, timeout: TRANSACTION_MS },
    });
  }

  async onApplicationShutdown(): Promise<void> {
    await this.$disconnect();
  }
}

@Module({ providers: [Database, Locks], exports: [Database, Locks] })
export class DatabaseModule {}
