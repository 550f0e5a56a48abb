import type { Readable } from 'node:stream';
import { Injectable } from '@nestjs/common';
import { overtaken, ResumableUploads, UploadLimits } from '@renderhall/assets';
import type { Upload } from '@renderhall/database';
import { Dispatcher } from '@renderhall/jobs';
import { DataStore, Upload as TusUpload } from '@tus/server';
import { OpenUpload } from './open-upload.js';

/** Our uploads as tus sees them. An upload's id there is its ticket. */
@Injectable()
export class TusStore extends DataStore {
  override extensions = ['creation-defer-length'];

  constructor(
    private readonly open: OpenUpload,
    private readonly resumable: ResumableUploads,
    private readonly limits: UploadLimits,
    private readonly dispatcher: Dispatcher,
  ) {
    super();
  }

  override async getUpload(ticket: string): Promise<TusUpload> {
    // A client that is told that all has arrived sends nothing more, so the upload must be whole by then.
    const upload = await this.resumable.settle(await this.open.transform(ticket));
    const size = upload.size === null ? undefined : Number(upload.size);
    return new TusUpload({ id: ticket, size, offset: this.offsetOf(upload) });
  }

  override async declareUploadLength(ticket: string, size: number): Promise<void> {
    const upload = await this.open.transform(ticket);
    if (upload.size !== null || upload.receivedBytes > size) throw overtaken();
    await this.limits.reserve(upload, size);
    await this.resumable.change(upload, { size });
  }

  override async write(body: Readable, ticket: string, offset: number): Promise<number> {
    const upload = await this.open.transform(ticket);
    if (Number(upload.receivedBytes) !== offset) throw overtaken();
    return this.offsetOf(await this.resumable.append(upload, body));
  }

  private offsetOf({ isWhole, assetId, receivedBytes }: Upload): number {
    if (isWhole && assetId) void this.dispatcher.probe(assetId);
    return Number(receivedBytes);
  }
}
