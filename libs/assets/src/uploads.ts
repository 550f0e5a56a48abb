import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { Database, newId, type Transaction, type Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { RESUMABLE, type Measured, type UploadStore } from '@renderhall/mcp-files';
import { ObjectStore, type MultipartName } from '@renderhall/storage';
import { DirectUploads } from './direct-uploads.js';
import { Links } from './links.js';
import { Meter } from './meter.js';
import { typeByName, UNNAMED } from './names.js';

const INLINE_MS = 3600_000;

export type StoredUpload = Measured & { uploadId: string };

export const folderOf = (uploadId: string) => `uploads/${uploadId}/`;
export const writable = (id: string) => ({ id, isWhole: false, expiresAt: { gt: new Date() } });

/** Bytes on their way to becoming assets. The row's `isWhole` is set once, and its `objectKey` is handed on once. */
@Injectable()
export class Uploads implements UploadStore<StoredUpload> {
  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly links: Links,
    private readonly direct: DirectUploads,
  ) {}

  async stage({ size }: { size: number }, accountId: string, expiresAt: Date) {
    const id = newId('upl');
    const direct = await this.direct.begin(`${folderOf(id)}direct`, size, expiresAt);
    await this.db.upload.create({ data: { id, accountId, size, expiresAt, direct: direct?.multipart } });
    const onApi = this.links.uploadTarget(id, expiresAt);
    const target = direct ? { url: direct.url, credentials: 'omit' as const } : onApi;
    return { uploadId: id, target: { ...target, _meta: { [RESUMABLE]: onApi } } };
  }

  async find(id: string, accountId: string): Promise<StoredUpload | undefined> {
    const upload = await this.db.upload.findUnique({ where: { id, accountId } });
    if (upload?.isWhole) {
      const { size, sha256, foundType } = upload;
      return { uploadId: id, size: Number(size), sha256: sha256 ?? undefined, foundType: foundType ?? undefined };
    }
    const arrived = upload?.direct && (await this.direct.close(upload.direct as MultipartName));
    if (!arrived || upload.expiresAt <= new Date()) return undefined;
    await this.finish(id, arrived);
    return this.find(id, accountId);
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
  async write({ id, isWhole, sha256 }: Upload, body: AsyncIterable<Buffer>, size: number): Promise<boolean> {
    const meter = new Meter();
    if (isWhole) {
      for await (const chunk of body) meter.add(chunk);
      return (await meter.finish()).sha256 === sha256;
    }

    const objectKey = folderOf(id) + randomUUID();
    await this.objects.putStream(objectKey, Readable.from(meter.through(body)), size);
    const measured = await meter.finish();
    if (await this.finish(id, { objectKey, size, ...measured })) return true;
    await this.objects.delete([objectKey]);
    return (await this.open(id))?.sha256 === measured.sha256;
  }

  /** The one guarded write that makes an upload whole, whichever way the bytes came. Says whether this call made it. */
  finish(id: string, { objectKey, size, sha256, foundType }: Measured & { objectKey: string }): Promise<boolean> {
    return this.db.$transaction(async (tx) => {
      const [upload] = await tx.upload.updateManyAndReturn({
        where: writable(id),
        data: { isWhole: true, objectKey, size, receivedBytes: size, sha256, foundType },
        select: { name: true, asset: { select: { id: true, name: true } } },
      });
      if (!upload?.asset) return upload !== undefined;
      const name = upload.asset.name || upload.name || UNNAMED;
      const bytes = { size, sha256, objectKey: await this.handOver(tx, id), mimeType: foundType ?? typeByName(name) };
      await tx.asset.updateMany({ where: { id: upload.asset.id }, data: { state: 'probing', name, ...bytes } });
      return true;
    });
  }

  /** Inline bytes become an upload too, so that the same sweep removes them if their job is never admitted. */
  async writeInline(accountId: string, bytes: Buffer): Promise<string> {
    const data = { id: newId('upl'), accountId, expiresAt: new Date(Date.now() + INLINE_MS) };
    await this.write(await this.db.upload.create({ data }), Readable.from([bytes]), bytes.length);
    return data.id;
  }

  /** Hands the object over to an asset that the same transaction must write. No byte is copied. */
  async handOver(tx: Transaction, id: string): Promise<string> {
    const objectKey = (await tx.upload.findUnique({ where: { id } }))?.objectKey;
    const taken = objectKey && (await tx.upload.updateMany({ where: { id, objectKey }, data: { objectKey: null } }));
    if (!taken || taken.count === 0) throw new AppError('UPLOAD_INCOMPLETE', 'An upload expired. Make a new call.');
    return objectKey;
  }
}
