import { Module } from '@nestjs/common';
import { AccountsModule, SpendModule } from '@renderhall/accounts';
import { AssetsModule } from '@renderhall/assets';
import { DatabaseModule } from '@renderhall/database';
import { JobsModule } from '@renderhall/jobs';
import { MonitoringModule } from '@renderhall/monitoring';
import { AccountsController } from './accounts.controller.js';
import { BullBoard } from './bull-board.js';
import { JobDetails } from './job-details.js';
import { JobRows } from './job-rows.js';
import { JobSearch } from './job-search.js';
import { JobsController } from './jobs.controller.js';
import { OperatorGuard } from './operator-access.js';
import { OperatorKey } from './operator-key.js';
import { OverviewController } from './overview.controller.js';
import { Overview } from './overview.js';
import { Sessions } from './sessions.js';
import { SignInController } from './sign-in.controller.js';

const access = [OperatorGuard, OperatorKey, Sessions];

/** Everything under /admin. */
@Module({
  imports: [AccountsModule, AssetsModule, DatabaseModule, JobsModule, MonitoringModule, SpendModule],
  controllers: [SignInController, OverviewController, JobsController, AccountsController],
  providers: [...access, BullBoard, Overview, JobRows, JobSearch, JobDetails],
  exports: access,
})
export class AdminModule {}
