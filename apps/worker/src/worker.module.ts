import { Module } from '@nestjs/common';
import { AssetsModule } from '@renderhall/assets';
import { Config, ConfigModule } from '@renderhall/config';
import { JobsModule } from '@renderhall/jobs';
import { RenderModule } from '@renderhall/render';
import { StorageModule } from '@renderhall/storage';
import { WebhooksModule } from '@renderhall/webhooks';
import { LoggerModule } from 'nestjs-pino';
import { Presence } from './presence.js';
import { Processors } from './processors.js';
import { Sweeps } from './sweeps.js';

@Module({
  imports: [
    ConfigModule,
    LoggerModule.forRootAsync({
      inject: [Config],
      useFactory: ({ logLevel }: Config) => ({ pinoHttp: { level: logLevel } }),
    }),
    AssetsModule,
    JobsModule,
    RenderModule,
    StorageModule,
    WebhooksModule,
  ],
  providers: [Presence, Processors, Sweeps],
})
export class WorkerModule {}
