import { Injectable } from '@nestjs/common';
import { Database } from '@renderhall/database';
import { ObjectStore, type MultipartName } from '@renderhall/storage';
import { progressOf } from './upload-progress.js';
import { folderOf } from './uploads.js';

const BATCH = 500;

/** Removes expired states, expired uploads, the assets that waited for them, and all bytes that no asset took over. */
@Injectable()
export class UploadSweeper {
  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
  ) {}

  async sweep(): Promise<void> {
    const expired = { expiresAt: { lt: new Date() } };
    await this.db.consumedState.deleteMany({ where: expired });

    for (const upload of await this.db.upload.findMany({ where: expired, take: BATCH })) {
      const { id } = upload;
      // This waits for a hand-over in progress and rules out a later one. The row goes last, in case we die.
      await this.db.upload.updateMany({ where: { id }, data: { objectKey: null } });
      await this.db.asset.deleteMany({ where: { upload: { id }, state: 'uploading' } });
      for (const name of [upload.direct as MultipartName | null, progressOf(upload)?.multipart]) {
        // A completed one may be an asset by now, and aborting it is not known to be harmless on every server.
        if (name && !(await this.objects.head(name.key))) await this.objects.multipart(name).abort();
      }
      for await (const { key } of this.objects.list(folderOf(id))) {
        if ((await this.db.asset.count({ where: { objectKey: key } })) === 0) await this.objects.delete([key]);
      }
      await this.db.upload.deleteMany({ where: { id } });
    }
  }
}
