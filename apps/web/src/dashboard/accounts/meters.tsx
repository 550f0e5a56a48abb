import type { Account } from '../../../../api/src/admin/wire.js';
import { formatBytes, formatUsd } from '../../shared/format.js';

type Use = { name: string; used: number; limit: number | null; format: (amount: number) => string };

export const metersOf = ({ usage, limits, ownLimits }: Account): Use[] => [
  { name: 'Stored', used: usage.storedBytes, limit: limits.maxStoredBytes, format: formatBytes },
  {
    name: 'Unfinished jobs',
    used: usage.waitingJobs,
    limit: limits.maxWaitingJobs,
    format: (count) => count.toLocaleString(),
  },
  { name: 'Spent this month', used: usage.spentUsd, limit: ownLimits.monthlyCapUsd, format: formatUsd },
];

export function Meter({ name, used, limit, format }: Use) {
  const share = used > 0 && limit !== null ? Math.min(1, used / limit) : 0;
  return (
    <div class={`meter ${share === 1 ? 'bad' : share >= 0.8 ? 'wait' : 'encoded'}`}>
      <span>
        <strong>{format(used)}</strong>{' '}
        <span class="muted">{limit === null ? '· no limit' : `of ${format(limit)}`}</span>
      </span>
      {!!limit && <progress value={share} aria-label={name} />}
    </div>
  );
}
