import type { DynamicModule, Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { hangUpAfterAnswer } from '@renderhall/mcp-files';
import { Logger } from 'nestjs-pino';

/** The HTTP server around a module, not yet listening. */
export async function createApp(module: Type | DynamicModule): Promise<NestFastifyApplication> {
  // Only silence ends a connection. A limit on the whole request would cut a large transfer.
  const fastify = new FastifyAdapter({ requestTimeout: 0, connectionTimeout: 10 * 60_000 });
  const app = await NestFactory.create<NestFastifyApplication>(module, fastify, {
    bodyParser: false,
    bufferLogs: true,
  });
  app.useLogger(app.get(Logger));

  // Each route reads its own body, as a stream, and only once it knows the caller.
  fastify.getInstance().removeAllContentTypeParsers();
  fastify.getInstance().addContentTypeParser('*', (_request, _body, done) => done(null));
  app.getHttpServer().on('request', hangUpAfterAnswer);
  return app;
}
