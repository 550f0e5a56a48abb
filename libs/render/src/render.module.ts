import { Module } from '@nestjs/common';
import { AccountsModule, SpendModule } from '@renderhall/accounts';
import { DatabaseModule } from '@renderhall/database';
import { ProvidersModule } from '@renderhall/providers';
import { StorageModule } from '@renderhall/storage';
import { LocalCopies } from './files/local-copies.js';
import { RangeServer } from './files/range-server.js';
import { Scratch } from './files/scratch.js';
import { Gatherer } from './gatherer.js';
import { Generations } from './generation/generations.js';
import { Imports } from './imports/imports.js';
import { JobSources } from './job-sources.js';
import { Joiner } from './joiner.js';
import { Maker } from './maker.js';
import { Planner } from './planner.js';
import { Provenances } from './provenance/provenances.js';
import { Signer } from './provenance/signer.js';
import { Publisher } from './publisher.js';
import { Renderer } from './renderer.js';
import { Scheduler } from './scheduler.js';
import { Narrator } from './speech/narrator.js';
import { Recordings } from './speech/recordings.js';
import { Speaker } from './speech/speaker.js';
import { EncodeStep } from './steps/encode.js';
import { FinishStep } from './steps/finish.js';
import { GenerateStep } from './steps/generate.js';
import { InspectStep } from './steps/inspect.js';
import { PlanStep } from './steps/plan.js';
import { PrepareStep } from './steps/prepare.js';
import { SpeechStep } from './steps/speech.js';
import { VariantSteps } from './steps/variants.js';
import { Batcher } from './variants/batcher.js';
import { RowResults } from './variants/row-results.js';
import { Rows } from './variants/rows.js';
import { WorkCache } from './work-cache.js';

const files = [Scratch, LocalCopies, RangeServer, JobSources, Imports];
const steps = [PrepareStep, PlanStep, EncodeStep, FinishStep, InspectStep, SpeechStep, GenerateStep, VariantSteps];
const making = [WorkCache, Maker, Planner, Scheduler, Gatherer, Joiner, Batcher, Rows, RowResults];
const generating = [Narrator, Speaker, Recordings, Generations];
const publishing = [Provenances, Signer, Publisher];

@Module({
  imports: [AccountsModule, DatabaseModule, ProvidersModule, SpendModule, StorageModule],
  providers: [...files, ...making, ...generating, ...publishing, ...steps, Renderer],
  exports: [Generations, Renderer, Scratch, WorkCache],
})
export class RenderModule {}
