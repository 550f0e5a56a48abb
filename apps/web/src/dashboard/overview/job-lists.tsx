import type { Activity, JobRow } from '../../../../api/src/admin/wire.js';
import { dotted } from '../../shared/format.js';
import { JobProgress } from '../../shared/status.js';
import { Ago, Card, Empty } from '../parts/page.js';

export function Unfinished({ activity: { unfinished, jobs } }: { activity: Activity }) {
  const more = jobs.running + jobs.queued - unfinished.length;
  return (
    <Card title="In progress" aside={more > 0 && <a href="#/jobs">{more.toLocaleString()} more</a>}>
      {unfinished.length === 0 ? (
        <Empty icon="clock" title="Nothing is running">
          A job shows here from the moment that an agent starts it.
        </Empty>
      ) : (
        <ul class="entries">
          {unfinished.map((job) => (
            <li key={job.jobId}>
              <a href={`#/jobs/${job.jobId}`}>
                <span class="spread">
                  <strong class="clip">{job.title}</strong>
                  <small class="muted clip">{dotted(job.tool, job.account.name)}</small>
                </span>
                <JobProgress job={job} />
              </a>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

export function Failures({ jobs }: { jobs: JobRow[] }) {
  return (
    <Card title="Latest failures" aside={jobs.length > 0 && <a href="#/jobs?state=failed">All failures</a>}>
      {jobs.length === 0 ? (
        <Empty icon="check" title="No job has failed">
          If one does, its cause shows here.
        </Empty>
      ) : (
        <ul class="entries">
          {jobs.map(({ jobId, title, error, finishedAt, createdAt }) => (
            <li key={jobId}>
              <a href={`#/jobs/${jobId}`}>
                <span class="spread">
                  <strong class="clip">{title}</strong>
                  <small class="muted">
                    <Ago time={finishedAt ?? createdAt} />
                  </small>
                </span>
                <small class="two-lines muted">
                  <code class="code">{error?.code}</code> {error?.message}
                </small>
              </a>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
