import { setFlagsFromString } from 'node:v8';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { Accounts } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import { Logger } from 'nestjs-pino';
import { ApiModule } from './api.module.js';

// On a large machine V8 lets garbage reach several times the live heap, which doubles the size of a busy API.
setFlagsFromString('--heap-growing-percent=20');

// Only silence ends a connection. A limit on the whole request would cut a large transfer.
const fastify = new FastifyAdapter({ requestTimeout: 0, connectionTimeout: 10 * 60_000 });
const app = await NestFactory.create<NestFastifyApplication>(ApiModule, fastify, {
  bodyParser: false,
  bufferLogs: true,
});
app.useLogger(app.get(Logger));
app.enableShutdownHooks();

// Each route reads its own body, as a stream, and only once it knows the caller.
fastify.getInstance().removeAllContentTypeParsers();
fastify.getInstance().addContentTypeParser('*', (_request, _body, done) => done(null));

const { port, bind, firstKey } = app.get(Config).api;
if (firstKey) await app.get(Accounts).ensureFirstAccount(firstKey);
await app.listen(port, bind);
