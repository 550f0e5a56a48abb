import type { Server } from 'node:http';
import { Controller, Get, Res, UseGuards, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Metrics } from '@renderhall/monitoring';
import type { FastifyReply } from 'fastify';
import { OperatorGuard } from '../admin/operator-access.js';

@Controller()
export class MetricsController implements OnModuleInit {
  constructor(
    private readonly metrics: Metrics,
    private readonly host: HttpAdapterHost,
  ) {}

  /** On the server itself, because MCP and tus answer outside the framework. */
  onModuleInit(): void {
    (this.host.httpAdapter.getHttpServer() as Server).on('request', (_request, response) => {
      response.on('finish', () => this.metrics.countResponse(response.statusCode));
    });
  }

  @Get('metrics')
  @UseGuards(OperatorGuard)
  async scrape(@Res({ passthrough: true }) reply: FastifyReply): Promise<string> {
    const { contentType, text } = await this.metrics.scrape();
    reply.type(contentType);
    return text;
  }
}
