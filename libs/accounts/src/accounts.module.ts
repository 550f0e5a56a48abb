import { Module } from '@nestjs/common';
import { DatabaseModule } from '@renderhall/database';
import { Accounts } from './accounts.js';
import { Doorkeeper } from './doorkeeper.js';
import { Keys } from './keys.js';
import { Quotas } from './quotas.js';
import { SpendModule } from './spend.js';
import { Turns } from './turns.js';

const providers = [Accounts, Doorkeeper, Keys, Quotas, Turns];

@Module({ imports: [DatabaseModule, SpendModule], providers, exports: providers })
export class AccountsModule {}
