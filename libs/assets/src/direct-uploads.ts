import { Injectable } from '@nestjs/common';
import { ObjectStore, Presigner, type MultipartName } from '@renderhall/storage';
import { sniffStored } from './meter.js';

/** Within the largest part, which on R2 is a little under S3's 5 GiB. A larger file goes through the API. */
const MAX_BYTES = 5e9;

/** Uploads that go straight to the bucket, as the only part of a multipart upload. */
@Injectable()
export class DirectUploads {
  constructor(
    private readonly objects: ObjectStore,
    private readonly presigner: Presigner,
  ) {}

  async begin(key: string, size: number, expiresAt: Date) {
    if (!this.presigner.isEnabled || size > MAX_BYTES) return undefined;
    const multipart = await this.objects.beginMultipart(key);
    return { multipart, url: await this.presigner.onlyPart(multipart, size, expiresAt) };
  }

  /** Ends the writing and says what arrived, if anything. Safe to repeat. A worker hashes it later. */
  async close(name: MultipartName) {
    const multipart = this.objects.multipart(name);
    const tag = await multipart.firstTag();
    if (tag) await multipart.complete([tag]);
    const size = (await this.objects.head(name.key))?.size;
    if (!size) return undefined;
    return { objectKey: name.key, size, foundType: await sniffStored(this.objects, name.key, size) };
  }
}
