import { Module } from '@nestjs/common';
import { DatabaseModule } from '@renderhall/database';
import { StorageModule } from '@renderhall/storage';
import { Assets } from './assets.js';
import { AwaitedAssets } from './awaited-assets.js';
import { DirectUploads } from './direct-uploads.js';
import { Links } from './links.js';
import { ResumableUploads } from './resumable-uploads.js';
import { Tickets } from './tickets.js';
import { UploadSweeper } from './upload-sweeper.js';
import { Uploads } from './uploads.js';

const providers = [Assets, AwaitedAssets, DirectUploads, Links, ResumableUploads, Tickets, Uploads, UploadSweeper];

@Module({ imports: [DatabaseModule, StorageModule], providers, exports: providers })
export class AssetsModule {}
