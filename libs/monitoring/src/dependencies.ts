import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { Valkey } from '@renderhall/jobs';
import { ObjectStore } from '@renderhall/storage';

const CHECK_MS = 3000;

@Injectable()
export class Dependencies {
  constructor(
    private readonly db: Database,
    private readonly valkey: Valkey,
    private readonly objects: ObjectStore,
  ) {}

  /** Whether each answers this process, within three seconds. */
  async check(): Promise<Record<'postgres' | 'valkey' | 's3', boolean>> {
    const [postgres, valkey, s3] = await Promise.all([
      passes(this.db.account.findFirst()),
      passes(this.valkey.ping()),
      passes(this.objects.ping()),
    ]);
    return { postgres, valkey, s3 };
  }
}

function passes(check: Promise<unknown>): Promise<boolean> {
  return Promise.race([check.then(() => true), sleep(CHECK_MS, false, { ref: false })]).catch(() => false);
}
