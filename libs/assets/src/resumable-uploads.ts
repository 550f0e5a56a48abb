import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database, Locks, Prisma, type Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { ObjectMissing, ObjectStore, partBytesFor, UploadGone, type Content } from '@renderhall/storage';
import { sniffStored } from './meter.js';
import { UploadLimits } from './upload-limits.js';
import { hashOn, progressOf, sha256Of, type Progress } from './upload-progress.js';
import { folderOf, Uploads, writable } from './uploads.js';

export const NO_PROGRESS = { progress: Prisma.DbNull, receivedBytes: 0 };

export const overtaken = () => new AppError('UPLOAD_CONFLICT', 'The upload has moved on. Ask for its offset again.');

/** Uploads that survive a break. All their state is in the row, so any replica can take the next bytes. */
@Injectable()
export class ResumableUploads {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly locks: Locks,
    private readonly objects: ObjectStore,
    private readonly uploads: Uploads,
    private readonly limits: UploadLimits,
  ) {}

  /** Stores bytes after those that `upload` has received, a part at a time. */
  async append(upload: Upload, body: AsyncIterable<Buffer> | Buffer[]): Promise<Upload> {
    if (upload.isWhole) return upload;
    let saved = upload.progress ? upload : await this.begin(upload);
    const { tags, partBytes, tailKey } = progressOf(saved)!;
    const cut = { partBytes, leastBytes: 0, mostBytes: this.mostBytesOf(upload) - tags.length * partBytes };
    try {
      await this.objects.spool.forEachPart(this.afterTail(tailKey, body), cut, async (part) => {
        saved = await this.save(saved, part);
      });
    } catch (error) {
      if (!(error instanceof ObjectMissing || error instanceof UploadGone)) throw error;
      // Unless a rival has moved on, the bucket has lost what was stored, and the sender has to start again.
      await this.change(saved, NO_PROGRESS);
      throw overtaken();
    }
    return this.settle(saved);
  }

  /** Makes the upload whole if all its bytes are stored. Safe to repeat, so a crash just before it loses nothing. */
  async settle(upload: Upload): Promise<Upload> {
    const progress = progressOf(upload);
    if (upload.isWhole || !progress || upload.receivedBytes !== upload.size) return upload;
    if (progress.tailKey) return this.append(upload, []);

    const { multipart, tags } = progress;
    await this.objects.multipart(multipart).complete(tags);
    const size = Number(upload.size);
    // The bucket has lost a part, so the sender has to start again.
    if ((await this.objects.head(multipart.key))?.size !== size) return this.change(upload, NO_PROGRESS);
    const measured = {
      size,
      sha256: await sha256Of(progress),
      foundType: await sniffStored(this.objects, multipart.key, size),
    };
    await this.uploads.finish(upload.id, { objectKey: multipart.key, ...measured });
    return this.db.upload.findUniqueOrThrow({ where: { id: upload.id } });
  }

  /** Writes to the row only if nobody has changed it since it was read. */
  async change({ id, version }: Upload, data: Prisma.UploadUpdateManyMutationInput): Promise<Upload> {
    const where = { ...writable(id), version };
    const [changed] = await this.db.upload.updateManyAndReturn({ where, data: { ...data, version: version + 1 } });
    if (!changed) throw overtaken();
    return changed;
  }

  private mostBytesOf({ size }: Upload): number {
    return Number(size ?? this.config.limits.fileBytes);
  }

  private async begin(upload: Upload): Promise<Upload> {
    const partBytes = partBytesFor(this.mostBytesOf(upload));
    const multipart = await this.objects.beginMultipart(folderOf(upload.id) + randomUUID());
    return this.change(upload, { progress: { multipart, partBytes, tags: [] } satisfies Progress });
  }

  private async *afterTail(tailKey: string | undefined, body: AsyncIterable<Buffer> | Buffer[]) {
    if (tailKey) yield* (await this.objects.get(tailKey)) as AsyncIterable<Buffer>;
    yield* body;
  }

  /** `bytes` start where the last part ends. Too few for a part become the new tail. */
  private async save(upload: Upload, bytes: Content): Promise<Upload> {
    const { tailKey: oldTail, ...progress } = progressOf(upload)!;
    if (bytes.size === 0) return upload;
    const receivedBytes = BigInt(progress.tags.length * progress.partBytes + bytes.size);
    if (upload.size === null) await this.limits.reserve(upload, Number(receivedBytes));
    const record = (more: Partial<Progress>) =>
      this.change(upload, { receivedBytes, progress: { ...progress, ...more } });

    const isTail = bytes.size < progress.partBytes && receivedBytes !== upload.size;
    const saved = isTail
      ? await record(await this.storeTail(upload, bytes))
      : await this.exclusively(upload, async (signal) => record(await this.storePart(progress, bytes, signal)));
    if (oldTail) await this.objects.delete([oldTail]);
    return saved;
  }

  /**
   * Keeps a rival from overwriting a part that has been recorded. The lock covers one part, never a wait for the
   * sender, so a dead connection or a dead replica keeps nobody out.
   */
  private exclusively({ id, version }: Upload, write: (signal: AbortSignal) => Promise<Upload>): Promise<Upload> {
    return this.objects.spool.inTurn(() =>
      this.locks.holding(id, async (signal) => {
        if ((await this.db.upload.count({ where: { ...writable(id), version } })) === 0) throw overtaken();
        return write(signal);
      }),
    );
  }

  private async storeTail({ id }: Upload, bytes: Content) {
    const tailKey = folderOf(id) + randomUUID();
    await this.objects.put(tailKey, bytes);
    return { tailKey };
  }

  private async storePart({ multipart, tags, hashState }: Progress, bytes: Content, signal: AbortSignal) {
    const sending = this.objects.multipart(multipart, signal).send(tags.length, bytes);
    const [tag, state] = await Promise.all([sending, hashOn(hashState, bytes)]);
    return { tags: [...tags, tag], hashState: state };
  }
}
