import type { Activity, History } from '../../../../api/src/admin/wire.js';
import { counted, formatPercent, formatSeconds } from '../../shared/format.js';

type Props = { activity: Activity; history: History; during: string };

export function Figures({ activity: { jobs, queues }, history: { buckets }, during }: Props) {
  const total = (state: 'succeeded' | 'failed') => buckets.reduce((sum, bucket) => sum + bucket[state], 0);
  const [succeeded, failed] = [total('succeeded'), total('failed')];
  const steps = queues.reduce((sum, { running }) => sum + running, 0);
  const waiting = queues.reduce((sum, queue) => sum + queue.waiting, 0);
  const oldest = Math.max(0, ...queues.map(({ oldestWaitSeconds }) => oldestWaitSeconds));
  const figures = [
    ['running', 'Running', jobs.running, `${counted(steps, 'step')} at work`],
    [
      'queued',
      'Queued',
      jobs.queued,
      waiting > 0
        ? `${counted(waiting, 'step')} waiting, up to ${formatSeconds(Math.ceil(oldest))}`
        : 'no step waiting',
    ],
    ['succeeded', 'Succeeded', succeeded, during],
    [
      'failed',
      'Failed',
      failed,
      failed > 0 ? `${formatPercent(failed / (failed + succeeded))} in the ${during}` : during,
    ],
  ] as const;
  return (
    <div class="figures">
      {figures.map(([state, name, count, note]) => (
        <a href={`#/jobs?state=${state}`}>
          <span class="muted">{name}</span>
          <strong class={state === 'failed' && count > 0 ? 'bad toned' : undefined}>{count.toLocaleString()}</strong>
          <small class="muted">{note}</small>
        </a>
      ))}
    </div>
  );
}
