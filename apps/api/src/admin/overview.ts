import { Injectable } from '@nestjs/common';
import { Spend } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import { Database, type JobState } from '@renderhall/database';
import { UNFINISHED, Workers } from '@renderhall/jobs';
import { Vitals } from '@renderhall/monitoring';
import { AS_ROW, JobRows } from './job-rows.js';
import { JobSearch } from './job-search.js';
import type { Activity, Bucket, History, Period, Usage, Worker } from './wire.js';

const LISTED = 4;
const HOUR_MS = 3600_000;
const PERIODS: Record<Period, { bucketSeconds: number; count: number }> = {
  hour: { bucketSeconds: 60, count: 60 },
  day: { bucketSeconds: 1800, count: 48 },
  week: { bucketSeconds: 3 * 3600, count: 56 },
};

/** The overview's figures, in three parts, so that the dearer ones can be read less often. */
@Injectable()
export class Overview {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly vitals: Vitals,
    private readonly spend: Spend,
    private readonly presence: Workers,
    private readonly search: JobSearch,
    private readonly rows: JobRows,
  ) {}

  async activity(): Promise<Activity> {
    const list = async (state: JobState, createdAt: 'asc' | 'desc') =>
      this.rows.of(await this.db.job.findMany({ ...AS_ROW, where: { state }, orderBy: { createdAt }, take: LISTED }));
    const [queues, workers, { running, queued }, { succeeded, failed }, begun, next, failures] = await Promise.all([
      this.vitals.queues(),
      this.workers(),
      this.search.count({ state: { in: UNFINISHED } }),
      this.search.count({ finishedAt: { gte: new Date(Date.now() - HOUR_MS) } }),
      list('running', 'asc'),
      list('queued', 'asc'),
      list('failed', 'desc'),
    ]);
    const unfinished = [...begun, ...next.filter(({ jobId }) => !begun.some((job) => job.jobId === jobId))].slice(
      0,
      LISTED,
    );
    return { queues, workers, jobs: { running, queued }, lastHour: { succeeded, failed }, unfinished, failures };
  }

  async history(period: Period): Promise<History> {
    const { bucketSeconds, count } = PERIODS[period];
    const bucketMs = bucketSeconds * 1000;
    const since = new Date((Math.floor(Date.now() / bucketMs) - count + 1) * bucketMs);
    const [rows, frames] = await Promise.all([
      this.db.$queryRaw<(Omit<Bucket, 'start'> & { start: Date })[]>`
        SELECT date_bin(${bucketSeconds} * interval '1 second', "finishedAt", ${since}) AS start,
          count(*) FILTER (WHERE state = 'succeeded')::int AS succeeded,
          count(*) FILTER (WHERE state = 'failed')::int AS failed,
          count(*) FILTER (WHERE state = 'cancelled')::int AS cancelled
        FROM "Job" WHERE "finishedAt" >= ${since} GROUP BY 1`,
      this.vitals.frames(since),
    ]);
    const buckets = Array.from({ length: count }, (_, index) => {
      const start = new Date(since.getTime() + index * bucketMs);
      const row = rows.find((each) => each.start.getTime() === start.getTime());
      return { succeeded: 0, failed: 0, cancelled: 0, ...row, start: start.toISOString() };
    });
    return { bucketSeconds, buckets, frames };
  }

  async usage(): Promise<Usage> {
    const [storage, models] = await Promise.all([this.vitals.storage(), this.spend.thisMonthByModel()]);
    return {
      storage: { ...storage, cacheLimitBytes: this.config.worker.cacheBytes },
      spend: { usd: models.reduce((sum, { usd }) => sum + usd, 0), models },
    };
  }

  private async workers(): Promise<Worker[]> {
    const workers = await this.presence.list();
    const titles = await this.rows.titlesOf(workers.flatMap(({ steps }) => steps.map(({ jobId }) => jobId)));
    return workers.map(({ name, slots, freeBytes, totalBytes, isDraining, startedAt, steps }) => ({
      name,
      slots,
      freeBytes,
      totalBytes,
      isDraining,
      startedAt: startedAt.toISOString(),
      steps: steps.map(({ id, kind, progress, jobId }) => ({
        id,
        kind,
        progress,
        jobId,
        title: titles.get(jobId) ?? '',
      })),
    }));
  }
}
