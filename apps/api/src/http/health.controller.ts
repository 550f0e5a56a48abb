import { Controller, Get, Res } from '@nestjs/common';
import { Dependencies } from '@renderhall/monitoring';
import type { FastifyReply } from 'fastify';
import { RETRY_AFTER } from './outage.js';

@Controller()
export class HealthController {
  constructor(private readonly dependencies: Dependencies) {}

  @Get('healthz')
  alive() {
    return { status: 'ok' };
  }

  @Get('readyz')
  async ready(@Res({ passthrough: true }) reply: FastifyReply) {
    const down = Object.entries(await this.dependencies.check()).flatMap(([name, isUp]) => (isUp ? [] : name));
    if (down.length === 0) return { status: 'ok' };
    reply.status(503).headers(RETRY_AFTER);
    return { status: 'unavailable', down };
  }
}
