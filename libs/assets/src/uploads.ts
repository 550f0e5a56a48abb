import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { Database, newId, type Transaction, type Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import type { Measured, UploadStore } from '@renderhall/mcp-files';
import { ObjectStore } from '@renderhall/storage';
import { Links } from './links.js';
import { Meter } from './meter.js';

const SWEEP_BATCH = 500;
const INLINE_MS = 3600_000;

export type StoredUpload = Measured & { uploadId: string };

const folderOf = (uploadId: string) => `uploads/${uploadId}/`;

/** Bytes on their way to becoming assets. The row's `sha256` is set once, and its `objectKey` is handed on once. */
@Injectable()
export class Uploads implements UploadStore<StoredUpload> {
  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly links: Links,
  ) {}

  async stage({ size }: { size: number }, accountId: string, expiresAt: Date) {
    const { id } = await this.create(accountId, size, expiresAt);
    return { uploadId: id, target: this.links.uploadTarget(id, expiresAt) };
  }

  async find(id: string, accountId: string): Promise<StoredUpload | undefined> {
    const upload = await this.db.upload.findUnique({ where: { id, accountId } });
    if (!upload?.sha256) return undefined;
    return { uploadId: id, size: Number(upload.size), sha256: upload.sha256, foundType: upload.foundType ?? undefined };
  }

  async isConsumed(stateId: string): Promise<boolean> {
    return (await this.db.consumedState.count({ where: { id: stateId } })) > 0;
  }

  /** Whether this transaction is the first to use the state. A rival waits here until the first has ended. */
  async consume(tx: Transaction, state: { id: string; expiresAt: Date }): Promise<boolean> {
    return (await tx.consumedState.createMany({ data: state, skipDuplicates: true })).count === 1;
  }

  open(id: string): Promise<Upload | null> {
    return this.db.upload.findUnique({ where: { id, expiresAt: { gt: new Date() } } });
  }

  /**
   * Takes one attempt at the bytes, and says whether the upload now holds them. The first whole attempt wins. A
   * repeat of the same bytes is no error, since its sender may have missed the first answer.
   */
  async write({ id, size, sha256: written }: Upload, body: AsyncIterable<Buffer>): Promise<boolean> {
    const meter = new Meter();
    if (written) {
      for await (const chunk of body) meter.add(chunk);
      return (await meter.finish()).sha256 === written;
    }

    const objectKey = folderOf(id) + randomUUID();
    await this.objects.putStream(objectKey, Readable.from(meter.through(body)), Number(size));
    const measured = await meter.finish();
    const { count } = await this.db.upload.updateMany({
      where: { id, sha256: null, expiresAt: { gt: new Date() } },
      data: { objectKey, ...measured },
    });
    if (count === 1) return true;
    await this.objects.delete([objectKey]);
    return (await this.open(id))?.sha256 === measured.sha256;
  }

  /** Inline bytes become an upload too, so that the same sweep removes them if their job is never admitted. */
  async writeInline(accountId: string, bytes: Buffer): Promise<string> {
    const upload = await this.create(accountId, bytes.length, new Date(Date.now() + INLINE_MS));
    await this.write(upload, Readable.from([bytes]));
    return upload.id;
  }

  /** Hands the object over to an asset that the same transaction must insert. No byte is copied. */
  async handOver(tx: Transaction, id: string): Promise<string> {
    const objectKey = (await tx.upload.findUnique({ where: { id } }))?.objectKey;
    const taken = objectKey && (await tx.upload.updateMany({ where: { id, objectKey }, data: { objectKey: null } }));
    if (!taken || taken.count === 0) throw new AppError('UPLOAD_INCOMPLETE', 'An upload expired. Make a new call.');
    return objectKey;
  }

  /** Removes expired states, expired uploads, and every attempt at them that no asset has taken over. */
  async sweep(): Promise<void> {
    const expired = { expiresAt: { lt: new Date() } };
    await this.db.consumedState.deleteMany({ where: expired });

    for (const { id } of await this.db.upload.findMany({ where: expired, select: { id: true }, take: SWEEP_BATCH })) {
      // This waits for a hand-over in progress and rules out a later one. The row goes last, in case we die.
      await this.db.upload.updateMany({ where: { id }, data: { objectKey: null } });
      for await (const { key } of this.objects.list(folderOf(id))) {
        if ((await this.db.asset.count({ where: { objectKey: key } })) === 0) await this.objects.delete([key]);
      }
      await this.db.upload.deleteMany({ where: { id } });
    }
  }

  private create(accountId: string, size: number, expiresAt: Date): Promise<Upload> {
    return this.db.upload.create({ data: { id: newId('upl'), accountId, size, expiresAt } });
  }
}
