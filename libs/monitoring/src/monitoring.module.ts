import { Module } from '@nestjs/common';
import { SpendModule } from '@renderhall/accounts';
import { DatabaseModule } from '@renderhall/database';
import { JobsModule } from '@renderhall/jobs';
import { StorageModule } from '@renderhall/storage';
import { Dependencies } from './dependencies.js';
import { Metrics } from './metrics.js';
import { Vitals } from './vitals.js';

const providers = [Dependencies, Metrics, Vitals];

@Module({ imports: [DatabaseModule, JobsModule, SpendModule, StorageModule], providers, exports: providers })
export class MonitoringModule {}
