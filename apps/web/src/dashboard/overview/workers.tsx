import type { Worker } from '../../../../api/src/admin/wire.js';
import { counted, dotted, formatBytes, formatSeconds } from '../../shared/format.js';
import { Badge } from '../../shared/status.js';
import { ask } from '../api.js';
import { Action } from '../parts/action.js';
import { Card, Empty, secondsBetween } from '../parts/page.js';
import { LOW_DISK_BYTES } from './concerns.js';

const MAX_STEPS = 4;

export function Workers({ workers }: { workers: Worker[] }) {
  const slots = workers.reduce((sum, worker) => sum + (worker.isDraining ? 0 : worker.slots), 0);
  return (
    <Card title="Workers" aside={slots > 0 && <small class="muted">{counted(slots, 'encode')} at once</small>}>
      {workers.length === 0 ? (
        <Empty icon="warning" title="No worker is running">
          Jobs are accepted, and wait until one starts. Its log says why it stopped.
        </Empty>
      ) : (
        <ul class="workers">
          {workers.map((worker) => (
            <WorkerLine key={worker.name} {...worker} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function WorkerLine({ name, slots, startedAt, freeBytes, totalBytes, isDraining, steps }: Worker) {
  const verb = isDraining ? 'Resume' : 'Drain';
  return (
    <li>
      <div>
        <p class="row">
          <strong class="clip">{name}</strong>
          {isDraining && (
            <Badge tone="wait" icon="pause">
              {steps.length > 0 ? 'Draining' : 'Drained'}
            </Badge>
          )}
        </p>
        <small class="muted">
          {dotted(counted(slots, 'slot'), `up ${formatSeconds(Math.round(secondsBetween(startedAt)))}`)}
        </small>
      </div>
      <ul class="steps">
        {steps.length === 0 && <li class="muted">{isDraining ? 'Takes no steps, and is safe to stop' : 'Idle'}</li>}
        {steps.slice(0, MAX_STEPS).map(({ id, kind, title, jobId, progress }) => (
          <li key={id}>
            <a href={`#/jobs/${jobId}`}>
              <small class="clip">
                <span class="muted">{kind}</span> {title}
              </small>
              <progress value={progress} aria-label={kind} />
            </a>
          </li>
        ))}
        {steps.length > MAX_STEPS && <li class="muted">and {steps.length - MAX_STEPS} more</li>}
      </ul>
      <div class={`disk ${freeBytes < LOW_DISK_BYTES ? 'wait' : 'other'}`}>
        <small class="muted">
          {formatBytes(freeBytes)} free of {formatBytes(totalBytes)}
        </small>
        <progress max={totalBytes} value={totalBytes - freeBytes} aria-label="Disk used" />
      </div>
      <Action
        small
        primary={isDraining}
        label={`${verb} ${name}`}
        run={() => ask('POST', `workers/${encodeURIComponent(name)}/${verb.toLowerCase()}`)}
      >
        {verb}
      </Action>
    </li>
  );
}
