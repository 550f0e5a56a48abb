import { Module } from '@nestjs/common';
import { DatabaseModule } from '@renderhall/database';
import { Models } from './models/models.js';
import { Needs } from './speech/needs.js';
import { Voices } from './speech/voices.js';

const providers = [Models, Needs, Voices];

@Module({ imports: [DatabaseModule], providers, exports: providers })
export class ProvidersModule {}
