import type { Queue } from '../../../../api/src/admin/wire.js';
import { formatSeconds } from '../../shared/format.js';
import { ask } from '../api.js';
import { Action } from '../parts/action.js';
import { Card } from '../parts/page.js';
import { LONG_WAIT_SECONDS } from './concerns.js';

export function Queues({ queues }: { queues: Queue[] }) {
  return (
    <Card title="Queues" aside={<small class="muted">in steps</small>}>
      <table class="queues">
        <thead>
          <tr>
            <th>Queue</th>
            <th class="number">Running</th>
            <th class="number">Waiting</th>
            <th class="number">Oldest</th>
            <th>
              <span class="unseen">Action</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {queues.map(({ name, running, waiting, oldestWaitSeconds: oldest, isPaused }) => (
            <tr key={name}>
              <th scope="row">
                {name}
                {isPaused && <small class="wait toned">Paused</small>}
              </th>
              <td class={running ? 'number' : 'number muted'}>{running.toLocaleString()}</td>
              <td class={waiting ? 'number' : 'number muted'}>{waiting.toLocaleString()}</td>
              <td class={`number ${oldest >= LONG_WAIT_SECONDS ? 'wait toned' : 'muted'}`}>
                {waiting ? formatSeconds(Math.ceil(oldest)) : '–'}
              </td>
              <td class="number">
                <Action
                  small
                  primary={isPaused}
                  label={`${isPaused ? 'Resume' : 'Pause'} the ${name} queue`}
                  run={() => ask('POST', `queues/${name}/${isPaused ? 'resume' : 'pause'}`)}
                >
                  {isPaused ? 'Resume' : 'Pause'}
                </Action>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
