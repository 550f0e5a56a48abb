import { Injectable, Logger } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { ObjectStore } from '@renderhall/storage';
import { BucketMarks } from './bucket-marks.js';

const DAY_MS = 24 * 3600_000;
/** Far longer than any step takes between storing an object and naming it in a row. */
const GRACE_MS = 3 * DAY_MS;
const FOLDERS = ['cache/', 'copies/', 'imports/', 'outputs/', 'uploads/'];
const BATCH = 1000;

/** Deletes the objects that no row names: a worker died between storing and committing, or a delete failed. */
@Injectable()
export class OrphanSweeper {
  private readonly log = new Logger(OrphanSweeper.name);

  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly marks: BucketMarks,
  ) {}

  /** Call it every few minutes, which keeps the mark fresh. One worker a day lists the bucket. */
  async sweepIfDue(graceMs = GRACE_MS): Promise<void> {
    const mark = await this.marks.renew();
    if (!mark) return;
    const where = { sweptAt: { lt: new Date(Date.now() - DAY_MS) } };
    if ((await this.db.bucketMark.updateMany({ where, data: { sweptAt: new Date() } })).count === 0) return;

    const batch: string[] = [];
    for (const folder of FOLDERS) {
      for await (const { key, modifiedAt } of this.objects.list(folder)) {
        if (modifiedAt > mark.ownSince && modifiedAt.getTime() <= mark.now.getTime() - graceMs) batch.push(key);
        if (batch.length === BATCH) await this.deleteUnnamed(batch.splice(0));
      }
    }
    await this.deleteUnnamed(batch);
  }

  /** One statement, so that an object that an upload is handing to an asset is seen with one or the other. */
  private async deleteUnnamed(candidates: string[]): Promise<void> {
    const unnamed = await this.db.$queryRaw<{ key: string }[]>`
      SELECT key FROM unnest(${candidates}::text[]) key
      WHERE NOT EXISTS (SELECT FROM "Asset" WHERE "objectKey" = key)
        AND NOT EXISTS (SELECT FROM "Asset" WHERE "copyKey" = key)
        AND NOT EXISTS (SELECT FROM "CacheEntry" WHERE "objectKey" = key)
        AND NOT EXISTS (SELECT FROM "Upload" WHERE id = split_part(key, '/', 2))`;
    const keys = unnamed.map(({ key }) => key);
    await this.objects.delete(keys);
    if (keys.length > 0) this.log.log({ keys }, 'orphans deleted');
  }
}
