import { Module } from '@nestjs/common';
import { DatabaseModule } from '@renderhall/database';
import { StorageModule } from '@renderhall/storage';
import { LocalCopies } from './files/local-copies.js';
import { RangeServer } from './files/range-server.js';
import { Scratch } from './files/scratch.js';
import { Gatherer } from './gatherer.js';
import { Imports } from './imports/imports.js';
import { JobSources } from './job-sources.js';
import { Maker } from './maker.js';
import { Planner } from './planner.js';
import { Publisher } from './publisher.js';
import { Renderer } from './renderer.js';
import { Scheduler } from './scheduler.js';
import { EncodeStep } from './steps/encode.js';
import { FinishStep } from './steps/finish.js';
import { InspectStep } from './steps/inspect.js';
import { PlanStep } from './steps/plan.js';
import { PrepareStep } from './steps/prepare.js';
import { WorkCache } from './work-cache.js';

const files = [Scratch, LocalCopies, RangeServer, JobSources, Imports];
const steps = [PrepareStep, PlanStep, EncodeStep, FinishStep, InspectStep];

@Module({
  imports: [DatabaseModule, StorageModule],
  providers: [...files, WorkCache, Maker, Planner, Scheduler, Gatherer, Publisher, ...steps, Renderer],
  exports: [Renderer, Scratch, WorkCache],
})
export class RenderModule {}
