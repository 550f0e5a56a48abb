import { Injectable, Logger } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database, type Prisma } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Assets } from './assets.js';

const DAY_MS = 24 * 3600_000;
const BATCH = 2000;

/** Deletes the assets that no job has made or read for the time that the operator has set. With none set, nothing. */
@Injectable()
export class Retention {
  private readonly log = new Logger(Retention.name);

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly assets: Assets,
  ) {}

  async sweep(): Promise<void> {
    const { retentionDays } = this.config;
    if (retentionDays === undefined) return;
    const cutOff = new Date(Date.now() - retentionDays * DAY_MS);
    const expired: Prisma.AssetWhereInput = {
      state: { in: ['ready', 'failed'] },
      createdAt: { lt: cutOff },
      // An asset is older than its bytes, by as long as its upload took.
      upload: null,
      inputOf: { none: { job: { OR: [{ finishedAt: null }, { finishedAt: { gte: cutOff } }] } } },
      outputOf: { none: { job: { webhook: { dueAt: { not: null } } } } },
    };
    const due = await this.db.asset.findMany({ where: expired, select: { id: true, accountId: true }, take: BATCH });
    for (const { id, accountId } of due) {
      // A job may have used it while the others were being deleted.
      if ((await this.db.asset.count({ where: { id, ...expired } })) === 0) continue;
      await this.assets
        .delete(accountId, id)
        .then(() => this.log.log({ assetId: id, accountId }, 'asset expired'), ignoreRival);
    }
  }
}

/** A job has just taken the asset, or another worker has deleted it. */
function ignoreRival(error: unknown): void {
  if (!(error instanceof AppError && ['ASSET_IN_USE', 'NOT_FOUND'].includes(error.code))) throw error;
}
