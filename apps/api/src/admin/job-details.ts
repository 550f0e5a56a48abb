import { Injectable } from '@nestjs/common';
import { Links, UNNAMED, type StoredAsset } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database, type Job, type Prisma } from '@renderhall/database';
import { outputView } from '../jobs/asset-view.js';
import { AS_ROW, JobRows } from './job-rows.js';
import type { Frames, JobDetail, Step } from './wire.js';

const MAX_SOURCES = 200;

const AS_DETAIL = {
  omit: AS_ROW.omit,
  include: {
    ...AS_ROW.include,
    webhook: true,
    steps: {
      where: { startedAt: { not: null } },
      omit: { spec: true },
      orderBy: [{ startedAt: 'asc' }, { id: 'asc' }],
    },
    outputs: { include: { asset: { omit: { media: true } } }, orderBy: { position: 'asc' } },
    inputs: {
      select: { asset: { select: { id: true, name: true, size: true } } },
      orderBy: { asset: { name: 'asc' } },
      take: MAX_SOURCES,
    },
  },
} satisfies Prisma.JobDefaultArgs;
type Detailed = Prisma.JobGetPayload<typeof AS_DETAIL>;

/** All that a job's page shows, but for its request. */
@Injectable()
export class JobDetails {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly links: Links,
    private readonly rows: JobRows,
  ) {}

  async of(id: string): Promise<JobDetail | null> {
    const job = await this.db.job.findUnique({ where: { id }, ...AS_DETAIL });
    if (!job) return null;
    const [[row], stepsWaiting, retry] = await Promise.all([
      this.rows.of([job]),
      this.db.step.count({ where: { jobId: id, state: 'waiting' } }),
      this.db.job.findFirst({ where: { retryOf: id }, select: { id: true }, orderBy: { createdAt: 'desc' } }),
    ]);
    return {
      ...row!,
      outputs: job.outputs.map(({ asset }) => ({ ...outputView(asset as StoredAsset), url: this.linkTo(asset) })),
      sources: job.inputs.map(({ asset }) => ({ id: asset.id, name: asset.name || UNNAMED, size: Number(asset.size) })),
      cause: (job.error ? job.cause : job.steps.findLast((step) => step.cause)?.cause) ?? undefined,
      retryOf: job.retryOf ?? undefined,
      retriedAs: retry?.id,
      webhook: webhookOf(job),
      steps: job.steps.filter(({ state }) => state !== 'waiting').map((step) => stepView(step, job)),
      stepsWaiting,
    };
  }

  /** Relative, since the operator may have come by another name than the public one, such as through a tunnel. */
  private linkTo(asset: Parameters<Links['link']>[0]): string {
    return this.links.link(asset).url.slice(this.config.api.publicUrl.length + 1);
  }
}

function stepView(step: Detailed['steps'][number], job: Pick<Job, 'finishedAt'>): Step {
  const { id, kind, state, attempts, finishedAt } = step;
  return {
    id,
    kind,
    attempts,
    // Of the steps that a job drops when it ends, only the one that failed has an end of its own.
    state: state === 'running' || state === 'done' ? state : finishedAt ? 'failed' : 'stopped',
    worker: step.worker ?? '',
    startedAt: step.startedAt!.toISOString(),
    endedAt: (finishedAt ?? job.finishedAt ?? new Date()).toISOString(),
    stats: (step.stats as Frames | null) ?? undefined,
  };
}

/** The rest of a webhook's address may hold a secret. */
function webhookOf({ webhook, webhookUrl }: Detailed): JobDetail['webhook'] {
  if (!webhook || !webhookUrl) return undefined;
  const { attempts, deliveredAt, dueAt, problem } = webhook;
  const state = deliveredAt ? 'delivered' : dueAt ? 'due' : 'given up';
  return { origin: new URL(webhookUrl).origin, attempts, state, problem: problem ?? undefined };
}
