import { Injectable } from '@nestjs/common';
import { Database, newId, Prisma } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { Dispatcher } from './dispatcher.js';
import { JobStore } from './job-store.js';

const ASSET_ID = /(?<=")ast_[0-9a-f]{32}(?=")/g;

/** A client has been told that a job's end is final, so a retry is a new job. It finds the first one's work cached. */
@Injectable()
export class Retries {
  constructor(
    private readonly db: Database,
    private readonly jobs: JobStore,
    private readonly dispatcher: Dispatcher,
  ) {}

  /** The id of the job that runs a failed or cancelled one again. While that is unfinished, a repeat gives it again. */
  async retry(retryOf: string): Promise<string> {
    const jobId = await this.db.$transaction(async (tx) => {
      await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext(${retryOf}))`;
      const job = await tx.job.findUnique({ where: { id: retryOf } });
      if (!job) throw new AppError('NOT_FOUND', `There is no job ${retryOf}.`);
      if (job.state !== 'failed' && job.state !== 'cancelled') {
        throw new AppError(
          'INVALID_ARGUMENT',
          `Only a failed or cancelled job can be retried, and this one is ${job.state}.`,
        );
      }
      const running = await tx.job.findFirst({ where: { retryOf, finishedAt: null }, select: { id: true } });
      if (running) return running.id;

      // A file that never arrived is fetched again.
      await tx.asset.updateMany({
        where: { inputOf: { some: { jobId: retryOf } }, state: 'failed', pending: { not: Prisma.DbNull } },
        data: { state: 'probing', error: Prisma.DbNull },
      });
      const inputs = await tx.$queryRaw<{ id: string; state: string; isPending: boolean }[]>`
        SELECT id, state, pending IS NOT NULL AS "isPending" FROM "Asset"
        WHERE id IN (SELECT "assetId" FROM "JobInput" WHERE "jobId" = ${retryOf}) FOR KEY SHARE`;
      const ids = inputs.map(({ id }) => id);
      const gone = JSON.stringify(job.request)
        .match(ASSET_ID)
        ?.find((id) => !ids.includes(id));
      if (gone) throw new AppError('NOT_FOUND', `The job cannot be retried, because its source ${gone} was deleted.`);

      const { accountId, tool, label, declaredDownload, webhookUrl, maxCostUsd } = job;
      const unprobed = inputs.filter(({ state }) => state === 'probing');
      const id = newId('job');
      await this.jobs.create(tx, {
        id,
        retryOf,
        accountId,
        tool,
        label,
        declaredDownload,
        webhookUrl,
        maxCostUsd,
        request: job.request as Prisma.InputJsonValue,
        inputs: ids,
        unprobed: unprobed.map((asset) => asset.id),
        imported: unprobed.filter(({ isPending }) => isPending).map((asset) => asset.id),
      });
      return id;
    });
    await this.dispatcher.dispatch(jobId);
    return jobId;
  }
}
