import { Injectable } from '@nestjs/common';
import { Quotas } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import type { Upload } from '@renderhall/database';
import { AppError } from '@renderhall/errors';

/** Refuses a file that is empty, too large, or more than its account may store, before its bytes are stored. */
@Injectable()
export class UploadLimits {
  constructor(
    private readonly config: Config,
    private readonly quotas: Quotas,
  ) {}

  checkSize(size: number): void {
    const { fileBytes } = this.config.limits;
    if (size === 0) throw new AppError('INVALID_ARGUMENT', 'The file is empty. Send the whole file.');
    if (size > fileBytes) {
      throw new AppError('LIMIT_EXCEEDED', `The file is ${size} bytes, and the limit is ${fileBytes}.`);
    }
  }

  /** Counts that many bytes against the account. A call's file was counted with its call. */
  async reserve({ id, accountId, assetId, isWhole }: Upload, bytes: number): Promise<void> {
    this.checkSize(bytes);
    if (!assetId || isWhole) return;
    await this.quotas.reserveFile({ accountId, assetId, bytes }, (tx) =>
      tx.upload.updateMany({ where: { id }, data: { heldBytes: bytes } }),
    );
  }
}
