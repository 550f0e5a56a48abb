import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Quotas } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import { Database, Prisma, type Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { sniffType } from '@renderhall/mcp-files';
import { cutIntoParts, ObjectStore, partBytesFor } from '@renderhall/storage';
import pLimit from 'p-limit';
import { SNIFF_BYTES } from './meter.js';
import { hashOn, progressOf, sha256Of, type Progress } from './upload-progress.js';
import { folderOf, Uploads, writable } from './uploads.js';

/** Inside a transaction's time limit. */
const PART_MS = 50_000;

export const NO_PROGRESS = { progress: Prisma.DbNull, receivedBytes: 0 };

export const overtaken = () => new AppError('UPLOAD_CONFLICT', 'The upload has moved on. Ask for its offset again.');

/** Uploads that survive a break. All their state is in the row, so any replica can take the next bytes. */
@Injectable()
export class ResumableUploads {
  /** Each change holds a database connection while it writes to the bucket, and the pool has ten. */
  private readonly turns = pLimit(5);

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly uploads: Uploads,
    private readonly quotas: Quotas,
  ) {}

  /** Stores bytes after those that `upload` has received, a part at a time. */
  async append(upload: Upload, body: AsyncIterable<Buffer> | Buffer[]): Promise<Upload> {
    if (upload.isWhole) return upload;
    const most = Number(upload.size ?? (await this.mostOfUnknownSize(upload)));
    const begun = upload.progress ? upload : await this.begin(upload, partBytesFor(most));
    const { tags, partBytes, tailKey } = progressOf(begun)!;
    const tail = tailKey ? await this.objects.get(tailKey) : [];
    async function* unsent() {
      yield* tail;
      yield* body;
    }

    let saving = Promise.resolve(begun);
    try {
      // One part is saved while the next arrives.
      for await (const bytes of cutIntoParts(unsent(), most - tags.length * partBytes, partBytes, 0)) {
        saving = this.save(await saving, bytes);
        saving.catch(() => {});
      }
    } finally {
      await saving;
    }
    return this.settle(await saving);
  }

  /** Makes the upload whole if all its bytes are stored. Safe to repeat, so a crash just before it loses nothing. */
  async settle(upload: Upload): Promise<Upload> {
    const progress = progressOf(upload);
    if (upload.isWhole || !progress || upload.receivedBytes !== upload.size) return upload;
    if (progress.tailKey) return this.append(upload, []);

    const { multipart, tags, opening } = progress;
    await this.objects.multipart(multipart).complete(tags);
    const size = Number(upload.size);
    // The bucket has lost a part, so the sender has to start again.
    if ((await this.objects.head(multipart.key))?.size !== size) return this.change(upload, () => NO_PROGRESS);
    const measured = {
      size,
      sha256: await sha256Of(progress),
      foundType: await sniffType(Buffer.from(opening, 'base64')),
    };
    await this.uploads.finish(upload.id, { objectKey: multipart.key, ...measured });
    return this.db.upload.findUniqueOrThrow({ where: { id: upload.id } });
  }

  /**
   * Runs `write` under the row's lock, and only if nobody has changed the row since it was read. The lock covers
   * one part, never a wait for the sender, so a dead connection or a dead replica keeps nobody out.
   */
  change({ id, version }: Upload, write: () => Prisma.UploadUpdateInput | Promise<Prisma.UploadUpdateInput>) {
    return this.turns(() =>
      this.db.$transaction(async (tx) => {
        const { count } = await tx.upload.updateMany({
          where: { ...writable(id), version },
          data: { version: version + 1 },
        });
        if (count === 0) throw overtaken();
        return tx.upload.update({ where: { id }, data: await write() });
      }),
    );
  }

  private async mostOfUnknownSize({ accountId }: Upload): Promise<number> {
    return Math.min(this.config.limits.fileBytes, Math.max(1, await this.quotas.roomOf(accountId)));
  }

  private begin(upload: Upload, partBytes: number): Promise<Upload> {
    return this.change(upload, async () => {
      const multipart = await this.objects.beginMultipart(folderOf(upload.id) + randomUUID());
      return { progress: { multipart, partBytes, tags: [], opening: '' } satisfies Progress };
    });
  }

  /** `bytes` start where the last part ends. Too few for a part become the new tail. */
  private async save(upload: Upload, bytes: Buffer): Promise<Upload> {
    const { tailKey: oldTail, ...progress } = progressOf(upload)!;
    const { multipart, partBytes, tags, hashState } = progress;
    if (bytes.length === 0) return upload;
    if (tags.length === 0) progress.opening = bytes.toString('base64', 0, SNIFF_BYTES);
    const receivedBytes = BigInt(tags.length * partBytes + bytes.length);

    const saved = await this.change(upload, async () => {
      const signal = AbortSignal.timeout(PART_MS);
      if (bytes.length < partBytes && receivedBytes !== upload.size) {
        const tailKey = folderOf(upload.id) + randomUUID();
        await this.objects.putBuffer(tailKey, bytes, { signal });
        return { receivedBytes, progress: { ...progress, tailKey } };
      }
      const part = { index: tags.length, size: bytes.length, open: () => bytes };
      const [tag, state] = await Promise.all([
        this.objects.multipart(multipart, signal).send(part),
        hashOn(hashState, bytes),
      ]);
      return { receivedBytes, progress: { ...progress, tags: [...tags, tag], hashState: state } };
    });
    if (oldTail) await this.objects.delete([oldTail]);
    return saved;
  }
}
