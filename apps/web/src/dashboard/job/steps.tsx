import { useMemo, useState } from 'preact/hooks';
import type { JobDetail, Step } from '../../../../api/src/admin/wire.js';
import { capitalize, counted, dotted, formatSeconds } from '../../shared/format.js';
import { isUnfinished } from '../../shared/status.js';
import { usePick } from '../parts/drawing.js';
import { Card, Empty } from '../parts/page.js';
import { frameShares } from '../parts/shares.js';
import { paintsOf } from './bars.js';
import { layOut, type Bar } from './lanes.js';
import { Timeline } from './timeline.js';

const ZOOM_STEP = 3;
const MAX_ZOOM = ZOOM_STEP ** 4;
const LEGEND = {
  encoded: 'Encoded',
  copied: 'Copied',
  cached: 'Cached',
  other: 'Other work',
  busy: 'Running',
  bad: 'Failed',
  stopped: 'Stopped',
};

export function Steps({ job }: { job: JobDetail }) {
  const { steps, stepsWaiting } = job;
  const layout = useMemo(() => layOut(steps), [steps]);
  const paints = useMemo(() => new Set(steps.flatMap(paintsOf).map(({ paint }) => paint)), [steps]);
  const picking = usePick(steps.length);
  const [picked] = picking;
  const [zoom, setZoom] = useState(1);

  if (steps.length === 0) {
    return (
      <Card title="Steps">
        {isUnfinished(job) ? (
          <Empty icon="clock" title="Waiting for a worker" />
        ) : (
          <Empty icon="barred" title="No step was run" />
        )}
      </Card>
    );
  }
  const bar = picked === undefined ? undefined : layout.bars[picked];
  const zooms = (
    <div class="row">
      <button
        class="button small"
        aria-label="Zoom out"
        disabled={zoom === 1}
        onClick={() => setZoom(zoom / ZOOM_STEP)}
      >
        −
      </button>
      <button
        class="button small"
        aria-label="Zoom in"
        disabled={zoom === MAX_ZOOM}
        onClick={() => setZoom(zoom * ZOOM_STEP)}
      >
        +
      </button>
    </div>
  );
  const summary = dotted(
    `${counted(steps.length, 'step')} on ${counted(layout.workers.length, 'worker')} in ${formatSeconds(layout.seconds)}`,
    stepsWaiting > 0 && `${stepsWaiting.toLocaleString()} waiting`,
  );
  return (
    <Card title="Steps" aside={zooms}>
      <Timeline layout={layout} zoom={zoom} picking={picking} />
      <ul class="legend">
        {Object.entries(LEGEND).map(([paint, name]) => paints.has(paint) && <li class={paint}>{name}</li>)}
      </ul>
      <small class="readout" aria-live={bar && 'polite'}>
        {bar ? describe(bar) : summary}
      </small>
    </Card>
  );
}

function describe({ step, from, to }: Bar): string {
  const span = `${formatSeconds(to - from)}, from ${formatSeconds(from)}`;
  const attempt = step.attempts > 1 && `attempt ${step.attempts}`;
  return dotted(
    capitalize(step.kind),
    step.state !== 'done' && step.state,
    span,
    ...framesOf(step),
    attempt,
    step.worker,
  );
}

const framesOf = ({ stats }: Step) =>
  frameShares(stats).map(({ paint, amount }) => amount > 0 && `${counted(amount, 'frame')} ${paint}`);
