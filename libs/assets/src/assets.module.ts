import { Module } from '@nestjs/common';
import { DatabaseModule } from '@renderhall/database';
import { StorageModule } from '@renderhall/storage';
import { Assets } from './assets.js';
import { Links } from './links.js';
import { Tickets } from './tickets.js';
import { Uploads } from './uploads.js';

const providers = [Assets, Links, Tickets, Uploads];

@Module({ imports: [DatabaseModule, StorageModule], providers, exports: providers })
export class AssetsModule {}
