import type { ComponentChildren } from 'preact';
import type { Job, JobState } from '../../../api/src/admin/wire.js';
import { capitalize, dotted, formatPercent, formatSeconds } from './format.js';
import { Icon, type IconName } from './icon.js';

export type Tone = 'accent' | 'good' | 'wait' | 'bad' | 'calm';

const STATES: Record<JobState, { tone: Tone; icon: IconName }> = {
  queued: { tone: 'calm', icon: 'clock' },
  running: { tone: 'accent', icon: 'spinner' },
  succeeded: { tone: 'good', icon: 'check' },
  failed: { tone: 'bad', icon: 'cross' },
  cancelled: { tone: 'calm', icon: 'barred' },
};

export const isUnfinished = ({ state }: Pick<Job, 'state'>): boolean => state === 'queued' || state === 'running';

export function Badge({ tone, icon, children }: { tone: Tone; icon: IconName; children: ComponentChildren }) {
  return (
    <span class={`badge ${tone}`}>
      <Icon name={icon} />
      {children}
    </span>
  );
}

export const StateBadge = ({ state }: Pick<Job, 'state'>) => <Badge {...STATES[state]}>{capitalize(state)}</Badge>;

export function JobProgress({ job }: { job: Pick<Job, 'progress' | 'stage' | 'etaSeconds'> }) {
  // Until work has begun, the estimate leaves out the wait.
  const left = job.progress > 0 && job.etaSeconds && `about ${formatSeconds(job.etaSeconds)} left`;
  return (
    <div class="stack accent" style={{ gap: '0.25rem' }}>
      <progress value={job.progress} aria-label="Progress" />
      <small class="spread muted">
        <span class="clip">{dotted(capitalize(job.stage), left)}</span>
        <span>{formatPercent(job.progress)}</span>
      </small>
    </div>
  );
}

export function Notice({ tone, children }: { tone: 'bad' | 'wait'; children: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={tone === 'bad' ? 'cross' : 'warning'} />
      <div>{children}</div>
    </div>
  );
}

export function Problem({ message }: { message?: string }) {
  return message ? (
    <Notice tone="bad">
      <p>{message}</p>
    </Notice>
  ) : null;
}

export function Warnings({ warnings }: Pick<Job, 'warnings'>) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="wait">
      {warnings.map(({ message }) => (
        <p>{message}</p>
      ))}
    </Notice>
  );
}
