import { Module } from '@nestjs/common';
import { AssetsModule } from '@renderhall/assets';
import { DatabaseModule } from '@renderhall/database';
import { StorageModule } from '@renderhall/storage';
import { LocalCopies } from './files/local-copies.js';
import { RangeServer } from './files/range-server.js';
import { Scratch } from './files/scratch.js';
import { Gatherer } from './gatherer.js';
import { JobSources } from './job-sources.js';
import { Maker } from './maker.js';
import { Planner } from './planner.js';
import { Publisher } from './publisher.js';
import { Renderer } from './renderer.js';
import { EncodeStep } from './steps/encode.js';
import { FinishStep } from './steps/finish.js';
import { InspectStep } from './steps/inspect.js';
import { PlanStep } from './steps/plan.js';
import { PrepareStep } from './steps/prepare.js';
import { WorkCache } from './work-cache.js';

const files = [Scratch, LocalCopies, RangeServer, JobSources];
const steps = [PrepareStep, PlanStep, EncodeStep, FinishStep, InspectStep];

@Module({
  imports: [AssetsModule, DatabaseModule, StorageModule],
  providers: [...files, WorkCache, Maker, Planner, Gatherer, Publisher, ...steps, Renderer],
  exports: [Renderer, Scratch, WorkCache],
})
export class RenderModule {}
