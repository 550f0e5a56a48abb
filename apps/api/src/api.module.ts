import { Module } from '@nestjs/common';
import { APP_FILTER } from '@nestjs/core';
import { AccountsModule } from '@renderhall/accounts';
import { AssetsModule } from '@renderhall/assets';
import { ConfigModule } from '@renderhall/config';
import { DatabaseModule } from '@renderhall/database';
import { IntakeModule } from '@renderhall/intake';
import { JobsModule } from '@renderhall/jobs';
import { MonitoringModule } from '@renderhall/monitoring';
import { ProvidersModule } from '@renderhall/providers';
import { StorageModule } from '@renderhall/storage';
import { AdminModule } from './admin/admin.module.js';
import { ErrorsFilter } from './http/errors.filter.js';
import { HealthController } from './http/health.controller.js';
import { LoggingModule } from './http/logging.js';
import { MetricsController } from './http/metrics.controller.js';
import { Shutdown } from './http/shutdown.js';
import { JobResults } from './jobs/job-results.js';
import { JobStarter } from './jobs/job-starter.js';
import { Files } from './mcp/files.js';
import { McpController } from './mcp/mcp.controller.js';
import { MessageReader } from './mcp/message-reader.js';
import { ServerFactory } from './mcp/server-factory.js';
import { JobTasks } from './mcp/tasks.js';
import { TaskListeners } from './mcp/task-listeners.js';
import type { Tool } from './mcp/tool.js';
import { Toolbox, TOOLS } from './mcp/toolbox.js';
import { MetadataController } from './sign-in/metadata.controller.js';
import { SignIn } from './sign-in/sign-in.js';
import { tools } from './tools/index.js';
import { DownloadsController } from './transfers/downloads.controller.js';
import { OpenUpload } from './transfers/open-upload.js';
import { TusStore } from './transfers/tus-store.js';
import { UploadsController } from './transfers/uploads.controller.js';
import { UploadPageController } from './web/upload-page.controller.js';

@Module({
  imports: [
    ConfigModule,
    LoggingModule,
    DatabaseModule,
    StorageModule,
    AccountsModule,
    AssetsModule,
    JobsModule,
    IntakeModule,
    MonitoringModule,
    ProvidersModule,
    AdminModule,
  ],
  controllers: [
    McpController,
    UploadsController,
    DownloadsController,
    UploadPageController,
    MetadataController,
    HealthController,
    MetricsController,
  ],
  providers: [
    MessageReader,
    ServerFactory,
    Files,
    JobTasks,
    TaskListeners,
    SignIn,
    JobStarter,
    JobResults,
    Toolbox,
    Shutdown,
    OpenUpload,
    TusStore,
    ...tools,
    { provide: TOOLS, inject: tools, useFactory: (...all: Tool[]) => all },
    { provide: APP_FILTER, useClass: ErrorsFilter },
  ],
})
export class ApiModule {}
