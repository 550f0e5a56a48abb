import { NestFactory } from '@nestjs/core';
import { setShutdownDeadline } from '@renderhall/config';
import { Logger } from 'nestjs-pino';
import { WorkerModule } from './worker.module.js';

const app = await NestFactory.createApplicationContext(WorkerModule, { bufferLogs: true });
app.useLogger(app.get(Logger));
app.flushLogs();
app.enableShutdownHooks();
setShutdownDeadline();
