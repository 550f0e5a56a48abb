import {
  AbortMultipartUploadCommand,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  ListPartsCommand,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import { AppError } from '@renderhall/errors';
import { answer, ignoring, type Bucket } from './bucket.js';
import { sendContent, type Content } from './content.js';

/** All that another process needs to carry on with a multipart upload. */
export type MultipartName = { key: string; id: string };

/** The bucket answered, and has no such multipart upload: it was completed, or aborted by a lifecycle rule. */
export class UploadGone extends AppError {
  constructor() {
    super('STORAGE_UNAVAILABLE', 'The bucket dropped an unfinished upload. Try again.');
  }
}

/** One multipart upload. Disposing of it stops its requests and, unless it was completed, aborts it. */
export class MultipartUpload implements AsyncDisposable {
  private readonly disposed = new AbortController();
  private readonly signal: AbortSignal;
  private readonly id;
  private completed = false;

  constructor(
    private readonly bucket: Bucket,
    readonly name: MultipartName,
    signal?: AbortSignal,
  ) {
    this.id = { Bucket: bucket.name, Key: name.key, UploadId: name.id };
    this.signal = signal ? AbortSignal.any([signal, this.disposed.signal]) : this.disposed.signal;
  }

  static async begin(bucket: Bucket, key: string, signal?: AbortSignal): Promise<MultipartUpload> {
    const command = new CreateMultipartUploadCommand({ Bucket: bucket.name, Key: key });
    const { UploadId } = await answer(bucket.client.send(command, { abortSignal: signal }), signal);
    return new MultipartUpload(bucket, { key, id: UploadId! }, signal);
  }

  /** Gives the part's tag, which `complete` needs. */
  async send(index: number, part: Content): Promise<string> {
    const sent = await sendContent(
      part,
      (body, abortSignal) => {
        const command = new UploadPartCommand({ ...this.id, PartNumber: index + 1, ...body });
        return this.bucket.client.send(command, { abortSignal }).catch(ignoring('NoSuchUpload'));
      },
      this.signal,
    );
    if (!sent) throw new UploadGone();
    return sent.ETag!;
  }

  /** The tag of the first part, for when someone else has sent it. */
  async firstTag(): Promise<string | undefined> {
    const request = this.bucket.client.send(new ListPartsCommand(this.id)).catch(ignoring('NoSuchUpload'));
    return (await answer(request))?.Parts?.[0]?.ETag;
  }

  /** The caller must look for the object afterwards. There is none if a part is no longer the one that was tagged. */
  async complete(tags: string[]): Promise<void> {
    const Parts = tags.map((ETag, index) => ({ ETag, PartNumber: index + 1 }));
    const command = new CompleteMultipartUploadCommand({ ...this.id, MultipartUpload: { Parts } });
    // When an answer is lost the SDK asks again, and gets NoSuchUpload although the first request worked.
    const request = this.bucket.client.send(command, { abortSignal: this.signal });
    const done = await answer(request.catch(ignoring('NoSuchUpload', 'InvalidPart')), this.signal);
    this.completed = done !== undefined;
  }

  /** If the bucket is down, `abortStaleUploads` tidies up later. */
  async abort(): Promise<void> {
    await this.bucket.client
      .send(new AbortMultipartUploadCommand(this.id), { abortSignal: AbortSignal.timeout(2000) })
      .catch(() => {});
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.disposed.abort();
    if (!this.completed) await this.abort();
  }
}
