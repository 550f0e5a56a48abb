import { Injectable } from '@nestjs/common';
import { Database, type JobState } from '@renderhall/database';
import { Dispatcher, Valkey, type QueueName, type StepStats } from '@renderhall/jobs';
import type { Queue } from 'bullmq';

type StepCounts = {
  /** Could run now, and wait only for a slot. */
  waiting: number;
  /** Wait for their children, or for a postponement to end. */
  blocked: number;
  running: number;
  oldestWaitSeconds: number;
};
/** `isPaused` is unknown while Valkey is down. */
export type QueueVitals = StepCounts & { name: QueueName; isPaused: boolean | undefined };

const IDLE: StepCounts = { waiting: 0, blocked: 0, running: 0, oldestWaitSeconds: 0 };

/** The figures of the whole service, for both the dashboard and `/metrics`. They come from Postgres, so replicas agree. */
@Injectable()
export class Vitals {
  constructor(
    private readonly db: Database,
    private readonly dispatcher: Dispatcher,
    private readonly valkey: Valkey,
  ) {}

  async queues(): Promise<QueueVitals[]> {
    // A root's wait begins when its last child ends.
    const rows = await this.db.$queryRaw<(StepCounts & { queue: string })[]>`
      SELECT queue, count(*) FILTER (WHERE state = 'running')::int AS running,
        count(*) FILTER (WHERE state = 'waiting' AND since <= now())::int AS waiting,
        count(*) FILTER (WHERE state = 'waiting' AND since > now())::int AS blocked,
        extract(epoch FROM now() - least(now(), min(since) FILTER (WHERE state = 'waiting')))::float AS "oldestWaitSeconds"
      FROM (
        SELECT queue, state, CASE WHEN "parentId" IS NOT NULL THEN "dueAt" ELSE greatest("dueAt", (
          SELECT max(coalesce("finishedAt", 'infinity')) FROM "Step" WHERE "jobId" = step."jobId" AND "parentId" = step.id))
          END AS since
        FROM "Step" step WHERE state IN ('waiting', 'running') OFFSET 0) unfinished
      GROUP BY queue`;
    return Promise.all(
      this.dispatcher.queues.map(async (each) => {
        const { queue: _, ...counts } = rows.find(({ queue }) => queue === each.name) ?? { ...IDLE, queue: '' };
        return { name: each.name as QueueName, ...counts, isPaused: await this.isPaused(each) };
      }),
    );
  }

  /** Bytes in the bucket. Those of assets include their seekable copies. */
  async storage(): Promise<{ assets: number; assetBytes: number; cacheBytes: number; stagingBytes: number }> {
    const [assets, cache, staging] = await Promise.all([
      this.db.asset.aggregate({
        where: { objectKey: { not: null } },
        _count: true,
        _sum: { size: true, copySize: true },
      }),
      this.db.cacheEntry.aggregate({ _sum: { size: true } }),
      this.db.upload.aggregate({
        where: { OR: [{ isWhole: false }, { objectKey: { not: null } }] },
        _sum: { receivedBytes: true },
      }),
    ]);
    return {
      assets: assets._count,
      assetBytes: Number(assets._sum.size) + Number(assets._sum.copySize),
      cacheBytes: Number(cache._sum.size),
      stagingBytes: Number(staging._sum.receivedBytes),
    };
  }

  /** Where the frames came from, in the jobs that have ended since then. */
  async frames(since: Date): Promise<Required<StepStats>> {
    const [sums] = await this.db.$queryRaw<[Required<StepStats>]>`
      SELECT coalesce(sum((stats->'framesEncoded')::float), 0) AS "framesEncoded",
        coalesce(sum((stats->'framesCopied')::float), 0) AS "framesCopied",
        coalesce(sum((stats->'framesCached')::float), 0) AS "framesCached"
      FROM "Job" WHERE "finishedAt" >= ${since}`;
    return sums;
  }

  /** How many jobs have failed since then with each code, the commonest first. */
  failures(since: Date): Promise<{ code: string; count: number }[]> {
    return this.db.$queryRaw`
      SELECT error->>'code' AS code, count(*)::int AS count FROM "Job"
      WHERE "finishedAt" >= ${since} AND state = 'failed' GROUP BY 1 ORDER BY 2 DESC, 1`;
  }

  /** How many jobs there are in each state. */
  async jobs(): Promise<Record<JobState, number>> {
    const rows = await this.db.job.groupBy({ by: ['state'], _count: true });
    const counts = Object.fromEntries(rows.map(({ state, _count }) => [state, _count]));
    return { queued: 0, running: 0, succeeded: 0, failed: 0, cancelled: 0, ...counts };
  }

  /** The webhooks that have failed and will be tried again. */
  webhooksFailing(): Promise<number> {
    return this.db.webhook.count({ where: { dueAt: { not: null }, problem: { not: null } } });
  }

  /** BullMQ would wait for a connection that has yet to be made. */
  private async isPaused(queue: Queue): Promise<boolean | undefined> {
    return this.valkey.commands.status === 'ready' ? queue.isPaused().catch(() => undefined) : undefined;
  }
}
