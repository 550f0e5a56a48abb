import { GetObjectCommand, UploadPartCommand } from '@aws-sdk/client-s3';
import { getSignedUrl } from '@aws-sdk/s3-request-presigner';
import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { create as contentDisposition } from 'content-disposition';
import { openBucket, type Bucket } from './bucket.js';
import type { MultipartName } from './multipart.js';

const secondsUntil = (date: Date) => Math.floor((date.getTime() - Date.now()) / 1000);

/** Signs URLs on the bucket's public address. It makes no request. */
@Injectable()
export class Presigner {
  readonly isEnabled: boolean;
  private readonly bucket: Bucket;

  constructor({ s3, s3PublicUrl }: Config) {
    this.isEnabled = s3PublicUrl !== undefined;
    this.bucket = openBucket({ ...s3, endpoint: s3PublicUrl }, 0);
  }

  /** Always an attachment of no particular type, since the bucket's origin may be ours too. */
  download(key: string, name: string, expiresAt: Date): Promise<string> {
    const command = new GetObjectCommand({
      Bucket: this.bucket.name,
      Key: key,
      ResponseContentDisposition: contentDisposition(name),
      ResponseContentType: 'application/octet-stream',
    });
    return getSignedUrl(this.bucket.client, command, { expiresIn: secondsUntil(expiresAt) });
  }

  /** A signed PUT could overwrite its object until it expires. A signed part dies when its upload is completed. */
  onlyPart({ key, id }: MultipartName, size: number, expiresAt: Date): Promise<string> {
    const part = { Bucket: this.bucket.name, Key: key, UploadId: id, PartNumber: 1, ContentLength: size };
    return getSignedUrl(this.bucket.client, new UploadPartCommand(part), { expiresIn: secondsUntil(expiresAt) });
  }
}
