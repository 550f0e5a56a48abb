import { Module } from '@nestjs/common';
import { DatabaseModule } from '@renderhall/database';
import { Dispatcher } from './dispatcher.js';
import { JobEvents } from './job-events.js';
import { JobStore } from './job-store.js';
import { Promoter } from './promoter.js';
import { Reconciler } from './reconciler.js';
import { Retries } from './retries.js';
import { StepRunner } from './step-runner.js';
import { Valkey } from './valkey.js';
import { Workers } from './workers.js';

const providers = [Dispatcher, JobEvents, JobStore, Promoter, Reconciler, Retries, StepRunner, Valkey, Workers];

@Module({ imports: [DatabaseModule], providers, exports: providers })
export class JobsModule {}
