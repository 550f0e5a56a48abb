import { setTimeout as sleep } from 'node:timers/promises';
import { Controller, Get, Res } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { Valkey } from '@renderhall/jobs';
import { ObjectStore } from '@renderhall/storage';
import type { FastifyReply } from 'fastify';

const CHECK_MS = 3000;

@Controller()
export class HealthController {
  constructor(
    private readonly db: Database,
    private readonly valkey: Valkey,
    private readonly objects: ObjectStore,
  ) {}

  @Get('healthz')
  alive() {
    return { status: 'ok' };
  }

  @Get('readyz')
  async ready(@Res({ passthrough: true }) reply: FastifyReply) {
    const checks = { postgres: this.db.account.findFirst(), valkey: this.valkey.ping(), s3: this.objects.ping() };
    const failures = await Promise.all(
      Object.entries(checks).map(async ([name, check]) => ((await passes(check)) ? [] : name)),
    );
    const down = failures.flat();
    if (down.length === 0) return { status: 'ok' };
    reply.status(503);
    return { status: 'unavailable', down };
  }
}

function passes(check: Promise<unknown>): Promise<boolean> {
  return Promise.race([check.then(() => true), sleep(CHECK_MS, false, { ref: false })]).catch(() => false);
}
