import type { JobDetail } from '../../../../api/src/admin/wire.js';
import { counted, dotted, formatBytes, formatSeconds, formatUsd } from '../../shared/format.js';
import { Card, Facts, formatTime, secondsBetween } from '../parts/page.js';
import { frameShares, FrameShares } from '../parts/shares.js';

export function About(job: JobDetail) {
  const { jobId, tool, account, createdAt, finishedAt, steps, costUsd, stats, sources, webhook } = job;
  const facts = {
    Tool: tool,
    Account: <a href={`#/accounts/${account.id}`}>{account.name}</a>,
    Started: formatTime(createdAt),
    Waited: steps[0] && formatSeconds(secondsBetween(createdAt, steps[0].startedAt)),
    Took: finishedAt && formatSeconds(secondsBetween(createdAt, finishedAt)),
    Cost: costUsd && formatUsd(costUsd),
    Retry: (job.retryOf || job.retriedAs) && (
      <span class="row">
        {job.retryOf && <a href={`#/jobs/${job.retryOf}`}>The job before</a>}
        {job.retriedAs && <a href={`#/jobs/${job.retriedAs}`}>The job after</a>}
      </span>
    ),
    Webhook: webhook && dotted(webhook.origin, webhook.state, counted(webhook.attempts, 'attempt'), webhook.problem),
    Id: <code>{jobId}</code>,
  };
  return (
    <div class="stack">
      <Card title="Details">
        <Facts facts={facts} />
      </Card>
      {frameShares(stats).some(({ amount }) => amount > 0) && (
        <Card title="Frames">
          <FrameShares frames={stats!} />
        </Card>
      )}
      {sources.length > 0 && (
        <Card title="Sources">
          <ul class="sources">
            {sources.map(({ id, name, size }) => (
              <li class="spread" title={id}>
                <span class="clip">{name}</span>
                <span class="muted">{size > 0 && formatBytes(size)}</span>
              </li>
            ))}
          </ul>
        </Card>
      )}
    </div>
  );
}
