import { JobState, type Job } from '@renderhall/database';
import { hasEnded, progressOf } from '@renderhall/jobs';
import { z } from 'zod';
import { Failure } from '../mcp/tool.js';
import { OutputView } from './asset-view.js';

export const JobView = z.object({
  jobId: z.string(),
  tool: z.string(),
  label: z.string().optional(),
  state: z.enum(JobState),
  progress: z.number().describe('From 0 to 1.'),
  stage: z.string(),
  etaSeconds: z.number().optional(),
  createdAt: z.string(),
  finishedAt: z.string().optional(),
  outputs: z.array(OutputView),
  warnings: z.array(z.object({ code: z.string(), message: z.string() })),
  stats: z.record(z.string(), z.number()).optional(),
  costUsd: z.number(),
  error: Failure.optional(),
});
export type JobView = z.infer<typeof JobView>;

export function jobView(job: Omit<Job, 'request' | 'report'>, outputs: JobView['outputs']): JobView {
  return {
    jobId: job.id,
    tool: job.tool,
    label: job.label ?? undefined,
    state: job.state,
    stage: job.stage,
    ...progressOf(job),
    createdAt: job.createdAt.toISOString(),
    finishedAt: job.finishedAt?.toISOString(),
    outputs,
    warnings: job.warnings as JobView['warnings'],
    stats: (job.stats ?? undefined) as JobView['stats'],
    costUsd: job.costUsd.toNumber(),
    error: (job.error ?? undefined) as JobView['error'],
  };
}

/** Such as "Encoding, 42%, about 3 min left". */
export function describeProgress(job: Pick<Job, 'stage'> & Parameters<typeof progressOf>[0]): string {
  const stage = job.stage.charAt(0).toUpperCase() + job.stage.slice(1);
  if (hasEnded(job)) return stage;
  const { progress, etaSeconds } = progressOf(job);
  const left = etaSeconds === undefined ? [] : [`about ${roughly(etaSeconds)} left`];
  return [stage, `${Math.round(progress * 100)}%`, ...left].join(', ');
}

function roughly(seconds: number): string {
  if (seconds < 100) return `${seconds} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
