import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Database, Locks } from '@renderhall/database';
import { ObjectStore, type StoredObject } from '@renderhall/storage';

const FOLDER = 'marks/';
const RENEW_MS = 4 * 60_000;
/** Another service may go on writing after its last mark, while its uploads finish or its workers are away. */
const QUIET_MS = 48 * 3600_000;

/**
 * Works out which objects can only have been written for this database. It keeps one mark in the bucket, and replaces
 * it every few minutes. So a second service on the bucket shows as another mark. So does the lost future of a database
 * that was restored, whose own mark is gone.
 */
@Injectable()
export class BucketMarks {
  constructor(
    private readonly db: Database,
    private readonly locks: Locks,
    private readonly objects: ObjectStore,
  ) {}

  /** Gives the bucket's own time, and the time since which all objects are ours. Nothing, if it was done just now. */
  renew(): Promise<{ now: Date; ownSince: Date } | undefined> {
    return this.locks.holding(FOLDER, async (signal) => {
      const last = await this.db.bucketMark.findFirst();
      if (last && Date.now() - last.markedAt.getTime() < RENEW_MS) return undefined;

      const key = FOLDER + randomUUID();
      await this.objects.putBuffer(key, Buffer.from('A Renderhall database uses this bucket.\n'), { signal });
      const marks = await Array.fromAsync(this.objects.list(FOLDER));
      const now = marks.find((mark) => mark.key === key)!.modifiedAt;
      const others = marks.map((mark) => mark.key).filter((each) => each !== key && each !== last?.key);
      const isUnbroken = last && marks.some((mark) => mark.key === last.key) && isDeepStrictEqual(others, last.others);
      const ownSince = isUnbroken ? last.ownSince : new Date(now.getTime() + (others.length > 0 ? QUIET_MS : 0));

      const row = { key, others, ownSince, markedAt: new Date() };
      signal.throwIfAborted();
      await this.db.bucketMark.upsert({ where: { id: 1 }, create: row, update: row });
      if (last) await this.objects.delete([last.key]);
      return { now, ownSince };
    });
  }

  /** The marks that other databases have left. */
  async others(): Promise<StoredObject[]> {
    const marks = await Array.fromAsync(this.objects.list(FOLDER));
    const own = await this.db.bucketMark.findFirst();
    return marks.filter(({ key }) => key !== own?.key);
  }
}
