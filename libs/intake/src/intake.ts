import { Injectable, Module } from '@nestjs/common';
import { AccountsModule, Quotas, Spend, SpendModule, Turns } from '@renderhall/accounts';
import { assetName, Assets, AssetsModule, Uploads, type StoredUpload } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database, DatabaseModule, newId, type Transaction } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Dispatcher, JobsModule, JobStore } from '@renderhall/jobs';
import { needsUpload, plainType, type FileInput, type Received } from '@renderhall/mcp-files';
import { vetUrl } from '@renderhall/outbound';
import { ProvidersModule } from '@renderhall/providers';
import { StorageModule } from '@renderhall/storage';
import { checkRequest, type DryRun } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { EarlyTexts } from './early-texts.js';
import { needsPreview, Preview } from './preview.js';
import { resolveSources, type Resolved } from './resolve-sources.js';
import { hashRequest, type Submission } from './submission.js';

/** `usd` is as much of its price as is known. A worker reserves the rest. */
type Vetted = Resolved & { usd: number };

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
    private readonly quotas: Quotas,
    private readonly turns: Turns,
    private readonly spend: Spend,
    private readonly texts: EarlyTexts,
    private readonly preview: Preview,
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
  async vet(submission: Submission, received?: Received<StoredUpload>): Promise<Vetted> {
    const { accountId, job, files, maxCostUsd } = submission;
    const resolved = await this.resolve(submission, received);
    // What follows would be found later anyway, but only after the upload.
    const isUploading = files.some(needsUpload);
    if (isUploading) await this.quotas.checkJobEarly(accountId, bytesOf(submission));
    if (!isUploading && !needsPreview(job)) return { ...resolved, usd: 0 };
    const usd = (await this.preview.of(submission, resolved)).estimate.costUsd ?? 0;
    await this.spend.check(accountId, usd, maxCostUsd);
    return { ...resolved, usd };
  }

  async dryRun(submission: Submission): Promise<DryRun> {
    const preview = await this.preview.of(submission, await this.resolve(submission));
    try {
      await this.spend.check(submission.accountId, preview.estimate.costUsd ?? 0, submission.maxCostUsd);
      return preview;
    } catch (error) {
      if (!(error instanceof AppError)) throw error;
      return { ...preview, warnings: [error.failure, ...preview.warnings] };
    }
  }

  /** One transaction consumes the state, makes the assets and inserts the job, so a crash leaves all or none. */
  async admit(submission: Submission, vetted: Vetted, received: Received<StoredUpload>): Promise<string> {
    const { accountId, label, idempotencyKey, declaredDownload, webhookUrl, maxCostUsd } = submission;
    const awaitedRows = vetted.job.tool === 'render' && typeof vetted.job.request.variants === 'string';
    const resolved = awaitedRows ? await this.vet(submission, received) : vetted;
    const files = await pLimit(8).map(received.files, async ({ file, content }) => {
      const uploadId = 'bytes' in content ? await this.uploads.writeInline(accountId, content.bytes) : content.uploadId;
      return { file, ...content, uploadId };
    });

    const jobId = await this.turns.take(accountId, async (tx) => {
      await received.consume((state) => this.uploads.consume(tx, state));
      const repeated = await this.findRepeat(submission, tx);
      if (repeated) return repeated;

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
      // Now that they are handed over, the files no longer count as staged.
      await this.quotas.checkJob(accountId, bytesOf(submission), tx);
      await tx.asset.createMany({ data: added.map((asset) => ({ ...asset, accountId, jobId: id, state: 'probing' })) });

      const probing = resolved.assets.filter(({ state }) => state === 'probing');
      await this.jobs.create(tx, {
        ...resolved.job,
        id,
        accountId,
        label,
        idempotencyKey,
        declaredDownload,
        webhookUrl: webhookUrl && new URL(webhookUrl).href,
        maxCostUsd,
        requestHash: idempotencyKey && hashRequest(submission),
        inputs: idsOf([...resolved.assets, ...added]),
        unprobed: idsOf([...probing, ...added]),
        imported: idsOf(added.filter(({ pending }) => pending)),
      });
      await this.spend.reserve({ id, accountId }, resolved.usd, tx);
      return id;
    });
    void this.dispatcher.dispatch(jobId);
    return jobId;
  }

  private async resolve(submission: Submission, received?: Received<StoredUpload>): Promise<Resolved> {
    const { job, files, webhookUrl } = submission;
    const { limits, privateOrigins } = this.config;
    const empty = files.find(({ size }) => size === 0);
    if (empty) throw new AppError('MEDIA_UNREADABLE', `${nameOf(empty)} is empty. Send the whole file.`);
    checkRequest(job, limits);
    if (webhookUrl !== undefined) vetUrl('webhookUrl', URL.parse(webhookUrl), privateOrigins);
    return resolveSources(this.db, await this.texts.withRows(submission, received), this.config);
  }
}

const nameOf = ({ id, name }: FileInput) => assetName(name || id);
const bytesOf = ({ files }: Submission) => files.reduce((sum, { size }) => sum + size, 0);
const idsOf = (assets: { id: string }[]) => assets.map(({ id }) => id);

@Module({
  imports: [AccountsModule, AssetsModule, DatabaseModule, JobsModule, ProvidersModule, SpendModule, StorageModule],
  providers: [EarlyTexts, Intake, Preview],
  exports: [Intake],
})
export class IntakeModule {}
