import { Injectable, Module } from '@nestjs/common';
import { assetName, Assets, AssetsModule, Uploads, type StoredUpload } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database, DatabaseModule, newId, type Transaction } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Dispatcher, JobsModule, JobStore, UNFINISHED } from '@renderhall/jobs';
import { needsUpload, plainType, type FileInput, type Received } from '@renderhall/mcp-files';
import { checkRequest, type DryRun } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { preview } from './preview.js';
import { resolveSources, type Resolved } from './resolve-sources.js';
import { hashRequest, type Submission } from './submission.js';

/** The way in for every job: `findRepeat` and `vet` before any upload, then `admit` once the bytes are here. */
@Injectable()
export class Intake {
  constructor(
    private readonly db: Database,
    private readonly config: Config,
    private readonly assets: Assets,
    private readonly uploads: Uploads,
    private readonly jobs: JobStore,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** The id of the job that this idempotency key has already started. */
  async findRepeat(submission: Submission, tx: Transaction = this.db): Promise<string | undefined> {
    const { accountId, idempotencyKey } = submission;
    if (idempotencyKey === undefined) return undefined;
    const job = await tx.job.findFirst({
      where: { accountId, idempotencyKey },
      select: { id: true, requestHash: true },
    });
    if (!job || job.requestHash === hashRequest(submission)) return job?.id;
    throw new AppError(
      'IDEMPOTENCY_CONFLICT',
      `idempotencyKey was used for another request, ${job.id}. Use a new key.`,
    );
  }

  /** Refuses all that can be refused without the files' bytes. */
  async vet(submission: Submission): Promise<Resolved> {
    const resolved = await this.resolve(submission);
    if (submission.files.some(needsUpload)) {
      // Both would be found later anyway, but only after the upload.
      await this.refuseIfFull(this.db, submission.accountId);
      await preview(this.db, resolved, this.config.limits);
    }
    return resolved;
  }

  async dryRun(submission: Submission): Promise<DryRun> {
    return preview(this.db, await this.resolve(submission), this.config.limits);
  }

  /** One transaction consumes the state, makes the assets and inserts the job, so a crash leaves all or none. */
  async admit(submission: Submission, resolved: Resolved, received: Received<StoredUpload>): Promise<string> {
    const { accountId, label, idempotencyKey, declaredDownload } = submission;
    const files = await pLimit(8).map(received.files, async ({ file, content }) => {
      const uploadId = 'bytes' in content ? await this.uploads.writeInline(accountId, content.bytes) : content.uploadId;
      return { file, ...content, uploadId };
    });

    const jobId = await this.db.$transaction(async (tx) => {
      // An account's admissions take turns, which makes both the key and the count below exact.
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${accountId}))`;
      await received.consume((state) => this.uploads.consume(tx, state));
      const repeated = await this.findRepeat(submission, tx);
      if (repeated) return repeated;
      await this.refuseIfFull(tx, accountId);

      const id = newId('job');
      await this.assets.hold(tx, accountId, idsOf(resolved.assets));
      const added = [];
      for (const { file, uploadId, size, sha256, foundType } of files) {
        added.push({
          id: resolved.newIds.get(file.id)!,
          name: nameOf(file),
          mimeType: foundType ?? plainType(file.mimeType),
          size,
          sha256,
          objectKey: await this.uploads.handOver(tx, uploadId),
          pending: sha256 ? undefined : { digest: file.digest?.value },
        });
      }
      added.push(...resolved.remote);
      await tx.asset.createMany({ data: added.map((asset) => ({ ...asset, accountId, jobId: id, state: 'probing' })) });

      const probing = resolved.assets.filter(({ state }) => state === 'probing');
      await this.jobs.create(tx, {
        ...resolved.job,
        id,
        accountId,
        label,
        idempotencyKey,
        declaredDownload,
        requestHash: idempotencyKey && hashRequest(submission),
        inputs: idsOf([...resolved.assets, ...added]),
        unprobed: idsOf([...probing, ...added]),
        imported: idsOf(added.filter(({ pending }) => pending)),
      });
      return id;
    });
    void this.dispatcher.dispatch(jobId);
    return jobId;
  }

  private async resolve(submission: Submission): Promise<Resolved> {
    const { job, files } = submission;
    const { limits } = this.config;
    if (files.length > limits.files) {
      const message = `files has ${files.length} items, and the limit is ${limits.files}. Send some first with add_media.`;
      throw new AppError('LIMIT_EXCEEDED', message);
    }
    const empty = files.find(({ size }) => size === 0);
    if (empty) throw new AppError('MEDIA_UNREADABLE', `${nameOf(empty)} is empty. Send the whole file.`);
    checkRequest(job, limits);
    const resolved = await resolveSources(this.db, submission, this.config.privateOrigins);
    if (files.length + resolved.remote.length <= limits.files) return resolved;
    throw new AppError(
      'LIMIT_EXCEEDED',
      `One call may bring ${limits.files} files and URLs. Send some first with add_media.`,
    );
  }

  private async refuseIfFull(tx: Transaction, accountId: string): Promise<void> {
    const { waitingJobs } = this.config.limits;
    if ((await tx.job.count({ where: { accountId, state: { in: UNFINISHED } } })) < waitingJobs) return;
    throw new AppError(
      'LIMIT_EXCEEDED',
      `This account has ${waitingJobs} unfinished jobs, the limit. Wait, or cancel some.`,
    );
  }
}

const nameOf = ({ id, name }: FileInput) => assetName(name || id);
const idsOf = (assets: { id: string }[]) => assets.map(({ id }) => id);

@Module({ imports: [AssetsModule, DatabaseModule, JobsModule], providers: [Intake], exports: [Intake] })
export class IntakeModule {}
