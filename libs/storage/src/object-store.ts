import { DeleteObjectCommand, HeadBucketCommand, HeadObjectCommand, paginateListObjectsV2 } from '@aws-sdk/client-s3';
import { Injectable, Module, type OnApplicationShutdown } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { createWriteStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import pLimit from 'p-limit';
import { answer, ignoring, openBucket, unavailable, type Bucket } from './bucket.js';
import { contentOf, type Content } from './content.js';
import { download, type GetOptions } from './download.js';
import { MultipartUpload, type MultipartName } from './multipart.js';
import { Presigner } from './presigner.js';
import { Spool } from './spool.js';
import { abortUploadsBefore } from './stale-uploads.js';
import { uploadFile, uploadStream, uploadWhole, type PutFileOptions, type PutOptions, type Size } from './upload.js';

export type StoredObject = { key: string; size: number; modifiedAt: Date };

/**
 * The bucket. Its failures are STORAGE_UNAVAILABLE; those of the caller's stream or disk pass through.
 * Not every S3 server has conditional writes, so give each attempt a key of its own.
 */
@Injectable()
export class ObjectStore implements OnApplicationShutdown {
  readonly spool: Spool;
  private readonly bucket: Bucket;
  private readonly downloads: Bucket;
  private readonly timeoutMs: number;

  constructor({ s3, worker }: Config) {
    this.spool = new Spool(worker.scratch);
    this.timeoutMs = s3.timeoutMs;
    this.bucket = openBucket(s3, s3.timeoutMs);
    this.downloads = openBucket(s3, 0);
  }

  put(key: string, content: Content, options: PutOptions = {}): Promise<void> {
    return uploadWhole(this.bucket, key, content, options);
  }

  putBuffer(key: string, bytes: Uint8Array, options: PutOptions = {}): Promise<void> {
    return this.put(key, contentOf(bytes), options);
  }

  /** Stores nothing, and throws UPLOAD_INCOMPLETE, unless `source` holds `size` bytes. A failure destroys it. */
  async putStream(key: string, source: Readable, size: Size, options: PutOptions = {}): Promise<number> {
    const sent = await uploadStream(this.bucket, key, source, size, { ...options, spool: this.spool }).catch(
      (error: unknown) => {
        source.destroy();
        options.signal?.throwIfAborted();
        throw error;
      },
    );
    await this.confirm(key, sent, options.signal);
    return sent;
  }

  /** For an upload that outlives this process: keep the name, and carry on with `multipart`. */
  async beginMultipart(key: string): Promise<MultipartName> {
    return (await MultipartUpload.begin(this.bucket, key)).name;
  }

  multipart(name: MultipartName, signal?: AbortSignal): MultipartUpload {
    return new MultipartUpload(this.bucket, name, signal);
  }

  /** Resolves, with the size, once the bucket confirms that it holds the whole file. */
  async putFile(key: string, path: string, options: PutFileOptions = {}): Promise<number> {
    const { size } = await stat(path);
    await uploadFile(this.bucket, key, path, size, options);
    await this.confirm(key, size, options.signal);
    return size;
  }

  /** Throws `ObjectMissing` for an unknown key. The stream fails, rather than ends, if it is cut short. */
  get(key: string, options: GetOptions = {}): Promise<Readable> {
    return download(this.downloads, key, this.timeoutMs, options);
  }

  /** Leaves the whole object at `path`, or nothing. */
  async getFile(key: string, path: string, options: GetOptions = {}): Promise<void> {
    try {
      await pipeline(await this.get(key, options), createWriteStream(path));
    } catch (error) {
      await rm(path, { force: true });
      throw error;
    }
  }

  async head(key: string, { signal }: PutOptions = {}): Promise<StoredObject | undefined> {
    const command = new HeadObjectCommand({ Bucket: this.bucket.name, Key: key });
    const request = this.bucket.client.send(command, { abortSignal: signal }).catch(ignoring('NotFound'));
    const found = await answer(request, signal);
    return found && { key, size: found.ContentLength!, modifiedAt: found.LastModified! };
  }

  /** A key that is already gone is no error. One request a key, since servers disagree on batch checksums. */
  async delete(keys: Iterable<string>): Promise<void> {
    await pLimit(8).map(keys, (Key) => {
      const command = new DeleteObjectCommand({ Bucket: this.bucket.name, Key });
      return answer(this.bucket.client.send(command).catch(ignoring('NoSuchKey')));
    });
  }

  async *list(prefix: string): AsyncGenerator<StoredObject> {
    const { client, name } = this.bucket;
    try {
      for await (const { Contents = [] } of paginateListObjectsV2({ client }, { Bucket: name, Prefix: prefix })) {
        yield* Contents.map((item) => ({ key: item.Key!, size: item.Size!, modifiedAt: item.LastModified! }));
      }
    } catch (error) {
      throw unavailable(error);
    }
  }

  /** Aborts the multipart uploads that dead processes left, if begun before `olderThan`, and counts them. */
  abortStaleUploads(olderThan: Date): Promise<number> {
    return abortUploadsBefore(this.bucket, olderThan);
  }

  async ping(): Promise<void> {
    const command = new HeadBucketCommand({ Bucket: this.bucket.name });
    await answer(this.bucket.client.send(command, { abortSignal: AbortSignal.timeout(5000) }));
  }

  onApplicationShutdown(): void {
    this.bucket.client.destroy();
    this.downloads.client.destroy();
  }

  private async confirm(key: string, size: number, signal?: AbortSignal): Promise<void> {
    const stored = await this.head(key, { signal });
    if (stored?.size !== size) throw unavailable(new Error(`${key} holds ${stored?.size ?? 'no'} of ${size} bytes.`));
  }
}

@Module({ providers: [ObjectStore, Presigner], exports: [ObjectStore, Presigner] })
export class StorageModule {}
