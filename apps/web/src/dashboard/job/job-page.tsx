import type { JobDetail, Output } from '../../../../api/src/admin/wire.js';
import { Outputs } from '../../shared/outputs.js';
import { isUnfinished, JobProgress, Notice, StateBadge, Warnings } from '../../shared/status.js';
import { ask, useLive } from '../api.js';
import { Action, Prompt } from '../parts/action.js';
import { Back, Card, Staleness, useTitle } from '../parts/page.js';
import { About } from './about.js';
import { Request } from './request.js';
import { Steps } from './steps.js';
import './job.css';

export function JobPage({ id }: { id: string }) {
  const live = useLive<JobDetail>(`jobs/${id}`, (job) => (isUnfinished(job) ? 700 + job.steps.length : 30_000));
  const job = live.data;
  useTitle(job?.title);
  return (
    <>
      <Back to="#/jobs">Jobs</Back>
      <Staleness live={live} />
      {job && <Job job={job} />}
    </>
  );
}

function Job({ job }: { job: JobDetail }) {
  return (
    <>
      <div class="heading">
        <h1>{job.title}</h1>
        <span aria-live="polite">
          <StateBadge state={job.state} />
        </span>
        <div class="actions">
          <Actions {...job} />
        </div>
      </div>
      {isUnfinished(job) && (
        <div class="card">
          <JobProgress job={job} />
        </div>
      )}
      <Trouble {...job} />
      <Warnings warnings={job.warnings} />
      <div class="columns wide-first loose">
        <div class="stack">
          {job.outputs.length > 0 && (
            <Card title="Outputs">
              <Outputs outputs={job.outputs} linkTo={linkTo} save={(url) => location.assign(url)} />
            </Card>
          )}
          <Steps job={job} />
          <Request id={job.jobId} />
        </div>
        <About {...job} />
      </div>
    </>
  );
}

const linkTo = ({ url }: Output) => Promise.resolve(url!);

function Actions({ jobId, state }: JobDetail) {
  if (state === 'succeeded') return null;
  if (isUnfinished({ state })) {
    const body = (
      <p>Its steps stop now, and its agent is told that it was cancelled. Finished segments stay in the cache.</p>
    );
    return (
      <Prompt
        title="Cancel this job?"
        body={body}
        submit="Cancel the job"
        tone="bad"
        run={() => ask('POST', `jobs/${jobId}/cancel`)}
      >
        Cancel job
      </Prompt>
    );
  }
  async function retry() {
    const again = await ask<{ jobId: string }>('POST', `jobs/${jobId}/retry`);
    location.hash = `#/jobs/${again.jobId}`;
  }
  return (
    <Action primary run={retry}>
      Retry
    </Action>
  );
}

function Trouble({ error, cause }: JobDetail) {
  const listing = cause && (
    <pre class="listing" tabIndex={0}>
      {cause}
    </pre>
  );
  if (!error)
    return (
      listing && (
        <Notice tone="wait">
          <p>An attempt at a step failed.</p>
          {listing}
        </Notice>
      )
    );
  return (
    <Notice tone="bad">
      <p>
        <code class="code">{error.code}</code> <strong>{error.message}</strong>
      </p>
      {listing && cause !== error.message && (
        <>
          <small class="muted">The cause, which the caller is not told:</small>
          {listing}
        </>
      )}
    </Notice>
  );
}
