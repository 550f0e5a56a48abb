import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Quotas } from '@renderhall/accounts';
import { Database, newId, type Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Links } from './links.js';
import { assetName, typeByName } from './names.js';
import { NO_PROGRESS, ResumableUploads } from './resumable-uploads.js';
import { UploadLimits } from './upload-limits.js';

const UPLOAD_MS = 48 * 3600_000;

/** Assets that exist before their bytes, for callers that cannot attach a file to a call. */
@Injectable()
export class AwaitedAssets {
  constructor(
    private readonly db: Database,
    private readonly limits: UploadLimits,
    private readonly links: Links,
    private readonly quotas: Quotas,
    private readonly resumable: ResumableUploads,
  ) {}

  async create(accountId: string, { name = '', size }: { name?: string; size?: number }) {
    if (size !== undefined) this.limits.checkSize(size);
    const [assetId, uploadId, expiresAt] = [newId('ast'), newId('upl'), new Date(Date.now() + UPLOAD_MS)];
    const asset = { id: assetId, accountId, name: assetName(name), mimeType: typeByName(name), size: size ?? 0 };
    const upload = { create: { id: uploadId, accountId, size, expiresAt } };
    await this.quotas.reserveFile({ accountId, assetId, bytes: asset.size }, (tx) =>
      tx.asset.create({ data: { ...asset, state: 'uploading', upload } }),
    );
    return { assetId, ...this.links.uploadLinks(uploadId, expiresAt), expiresAt: expiresAt.toISOString() };
  }

  /** What the holder of an upload's ticket may know of it. */
  async status({ id, name, size, receivedBytes, isWhole }: Upload) {
    const asset = await this.db.asset.findFirst({
      where: { upload: { id } },
      select: { name: true, state: true, error: true },
    });
    return {
      state: asset?.state ?? (isWhole ? 'ready' : 'uploading'),
      name: name || asset?.name || undefined,
      size: Number(size) || undefined,
      receivedBytes: Number(receivedBytes),
      error: asset?.error ?? undefined,
    };
  }

  /** Takes the file that a person has picked. What was stored stays only if it came from this file. */
  async choose(upload: Upload, file: { name: string; size: number; samples: Buffer }): Promise<void> {
    if (upload.isWhole) throw new AppError('UPLOAD_CONFLICT', 'This link has its file already. Ask for a new link.');
    const asset = await this.db.asset.findFirst({ where: { upload: { id: upload.id } }, select: { size: true } });
    const expected = Number(asset ? asset.size : upload.size);
    if (expected > 0 && expected !== file.size) {
      throw new AppError(
        'INVALID_ARGUMENT',
        `This link is for a file of ${expected} bytes, and ${file.name} has ${file.size}.`,
      );
    }

    await this.limits.reserve(upload, file.size);

    const fingerprint = createHash('sha256').update(file.samples).digest('hex');
    const isSame = Number(upload.size) === file.size && upload.fingerprint === fingerprint;
    const chosen = { name: assetName(file.name), size: file.size, fingerprint };
    if (isSame && chosen.name === upload.name) return;
    await this.resumable.change(upload, { ...chosen, ...(!isSame && NO_PROGRESS) });
  }
}
