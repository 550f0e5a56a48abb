import type { JobList, JobRow, JobState } from '../../../../api/src/admin/wire.js';
import { capitalize, counted, dotted, formatSeconds, formatUsd } from '../../shared/format.js';
import { isUnfinished, JobProgress, StateBadge } from '../../shared/status.js';
import { useLive } from '../api.js';
import { Choices, Pager, Search } from '../parts/lists.js';
import { Ago, Empty, secondsBetween, Staleness, useTitle } from '../parts/page.js';
import { withQuery, type Query } from '../route.js';
import './jobs.css';

const STATES: JobState[] = ['running', 'queued', 'succeeded', 'failed', 'cancelled'];

export function JobsPage({ query }: { query: Query }) {
  useTitle('Jobs');
  const live = useLive<JobList>(withQuery('jobs', query), () => (query['query'] ? 5000 : 1500));
  const { rows, counts, nextCursor } = live.data ?? {};
  const place = { page: '#/jobs', query };
  const all = counts && STATES.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
  const choices = STATES.map((value) => ({ value, text: capitalize(value), count: counts && (counts[value] ?? 0) }));

  return (
    <>
      <div class="heading">
        <h1>Jobs</h1>
        {query['account'] && (
          <p class="muted">
            of {rows?.[0]?.account.name ?? 'one account'} ·{' '}
            <a href={withQuery('#/jobs', { ...query, account: undefined })}>Show all accounts</a>
          </p>
        )}
      </div>
      <div class="toolbar">
        <Choices {...place} name="state" choices={[{ text: 'All', count: all }, ...choices]} />
        <Search {...place} label="Search jobs" hint="Label, file, error, account or job id" />
      </div>
      <Staleness live={live} />
      {rows && <div class="card flush">{rows.length > 0 ? <JobTable rows={rows} /> : <NoJobs query={query} />}</div>}
      <Pager {...place} nextCursor={nextCursor} />
    </>
  );
}

function NoJobs({ query }: { query: Query }) {
  return Object.values(query).some(Boolean) ? (
    <Empty icon="search" title="No job matches">
      <a href="#/jobs">Show all jobs</a>
    </Empty>
  ) : (
    <Empty icon="clock" title="No jobs yet">
      Connect an agent to the MCP address, or run <code>renderhall render</code> with a timeline.
    </Empty>
  );
}

function JobTable({ rows }: { rows: JobRow[] }) {
  return (
    <table class="jobs linked">
      <thead>
        <tr>
          <th>Job</th>
          <th>State</th>
          <th>Detail</th>
          <th class="number">Took</th>
          <th class="number">Started</th>
        </tr>
      </thead>
      <tbody>
        {rows.map((job) => (
          <tr key={job.jobId}>
            <th scope="row">
              <a class="clip" href={`#/jobs/${job.jobId}`}>
                {job.title}
              </a>
              <small class="muted clip">{dotted(job.tool, job.account.name)}</small>
            </th>
            <td>
              <StateBadge state={job.state} />
            </td>
            <td>{isUnfinished(job) ? <JobProgress job={job} /> : <Outcome {...job} />}</td>
            <td class="number">{job.finishedAt && formatSeconds(secondsBetween(job.createdAt, job.finishedAt))}</td>
            <td class="number muted">
              <Ago time={job.createdAt} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Outcome({ error, stats, warnings, costUsd }: JobRow) {
  if (error)
    return (
      <small class="two-lines muted">
        <code class="code">{error.code}</code> {error.message}
      </small>
    );
  const { framesEncoded = 0, framesCopied = 0, framesCached = 0 } = stats ?? {};
  const frames = Object.entries({ encoded: framesEncoded, copied: framesCopied, cached: framesCached }).flatMap(
    ([how, count]) => (count > 0 ? `${count.toLocaleString()} ${how}` : []),
  );
  const facts = dotted(frames.length > 0 && `Frames: ${frames.join(', ')}`, costUsd && formatUsd(costUsd));
  if (!facts && warnings.length === 0) return null;
  return (
    <small class="row muted">
      {facts}
      {warnings.length > 0 && <span class="wait toned">{counted(warnings.length, 'warning')}</span>}
    </small>
  );
}
