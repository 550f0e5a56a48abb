import { useEffect, useState } from 'preact/hooks';
import type { Job, Output } from '../../../api/src/admin/wire.js';
import { capitalize } from '../shared/format.js';
import { Outputs } from '../shared/outputs.js';
import { isUnfinished, JobProgress, Problem, StateBadge, Warnings } from '../shared/status.js';
import { callTool, canCallTools, host, NotFound } from './host.js';

const PAUSE_MS = 100;
const RETRY_MS = 5000;
const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** The bridge reports a call that is still running by its job's id and state alone. */
const UNKNOWN = { tool: 'job', stage: 'starting', progress: 0, outputs: [], warnings: [] };

/** A job's progress, and then its files. */
export function JobCard({ first }: { first: Job }) {
  const [job, setJob] = useState<Job>({ ...UNKNOWN, ...first });
  const [problem, setProblem] = useState<string>();

  async function follow(): Promise<void> {
    for (let latest = first; isUnfinished(latest); await sleep(PAUSE_MS)) {
      // `get_job` answers the moment that the job ends, so this is only how often the bar moves.
      const waitSeconds = Math.min(10, Math.ceil((latest.etaSeconds ?? 1) / 50));
      try {
        latest = await callTool<Job>('get_job', 'jobId', { jobId: first.jobId, waitSeconds });
        setJob({ ...UNKNOWN, ...latest });
        setProblem(undefined);
      } catch (error) {
        if (error instanceof NotFound) return setProblem('This job is no longer on the server.');
        setProblem('The server is not answering. Trying again.');
        await sleep(RETRY_MS);
      }
    }
  }
  useEffect(() => void (canCallTools() && follow()), []);

  return (
    <div class="stack">
      <div class="spread" aria-live="polite">
        <h1 class="clip">{job.label || capitalize(job.tool)}</h1>
        <StateBadge state={job.state} />
      </div>
      {isUnfinished(job) && <JobProgress job={job} />}
      <Problem message={problem ?? job.error?.message} />
      {job.outputs.length > 0 && (
        <Outputs outputs={job.outputs} linkTo={linkTo} save={(url) => host.openLink({ url })} />
      )}
      <Warnings warnings={job.warnings} />
    </div>
  );
}

/** A result has no links if the host took its files, and expired ones in an old conversation. */
async function linkTo({ assetId, name, url }: Output): Promise<string> {
  if (url && !canCallTools()) return url;
  const asset = await callTool<{ url: string }>('get_media', 'url', { assetId }).catch((error: Error) => {
    throw error instanceof NotFound ? new Error(`${name} has been deleted.`) : error;
  });
  return asset.url;
}
