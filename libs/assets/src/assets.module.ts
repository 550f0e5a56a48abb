import { Module } from '@nestjs/common';
import { AccountsModule } from '@renderhall/accounts';
import { DatabaseModule } from '@renderhall/database';
import { StorageModule } from '@renderhall/storage';
import { Assets } from './assets.js';
import { AwaitedAssets } from './awaited-assets.js';
import { BucketMarks } from './bucket-marks.js';
import { DirectUploads } from './direct-uploads.js';
import { Links } from './links.js';
import { OrphanSweeper } from './orphan-sweeper.js';
import { ResumableUploads } from './resumable-uploads.js';
import { Retention } from './retention.js';
import { Tickets } from './tickets.js';
import { UploadLimits } from './upload-limits.js';
import { UploadSweeper } from './upload-sweeper.js';
import { Uploads } from './uploads.js';

const providers = [
  Assets,
  AwaitedAssets,
  BucketMarks,
  DirectUploads,
  Links,
  OrphanSweeper,
  ResumableUploads,
  Retention,
  Tickets,
  UploadLimits,
  Uploads,
  UploadSweeper,
];

@Module({ imports: [AccountsModule, DatabaseModule, StorageModule], providers, exports: providers })
export class AssetsModule {}
