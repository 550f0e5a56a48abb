import type { Bucket, History } from '../../../../api/src/admin/wire.js';
import { capitalize, formatSeconds } from '../../shared/format.js';
import { roundUp, usePick, useWidth } from '../parts/drawing.js';

/** From the axis up. Failures lie on it, where their heights can be compared. */
const SERIES = [
  ['failed', 'bad'],
  ['cancelled', 'other'],
  ['succeeded', 'encoded'],
] as const;
const [LEFT, TOP, PLOT, BOTTOM] = [38, 8, 150, 22];
const LABEL_WIDTH = 80;

const totalOf = (bucket: Bucket) => bucket.succeeded + bucket.failed + bucket.cancelled;

/** Jobs that ended in each stretch of time, as stacked bars. */
export function Throughput({ buckets, bucketSeconds }: History) {
  const [ref, width] = useWidth();
  const [picked, pick, keys] = usePick(buckets.length);
  const most = Math.max(...buckets.map(totalOf));
  const tick = roundUp(Math.max(1, most / 4));
  const ticks = Array.from({ length: Math.max(2, Math.ceil(most / tick)) + 1 }, (_, index) => index * tick);
  const heightOf = (count: number) => (count / ticks.at(-1)!) * PLOT;
  const pitch = Math.max(0, width - LEFT) / buckets.length;
  const isWeek = bucketSeconds * buckets.length > 86_400;
  const timeOf = ({ start }: Bucket) =>
    new Date(start).toLocaleString(undefined, {
      weekday: isWeek ? 'short' : undefined,
      hour: 'numeric',
      minute: '2-digit',
    });
  // Labels fall on round times, and so move along with their bars.
  const every =
    (isWeek ? [8, 16, 24] : bucketSeconds > 60 ? [6, 12, 24] : [10, 15, 20, 30]).find(
      (count) => count * pitch >= LABEL_WIDTH,
    ) ?? 30;
  const isLabelled = ({ start }: Bucket, index: number) =>
    Math.floor((Date.parse(start) / 1000 - new Date(start).getTimezoneOffset() * 60) / bucketSeconds) % every === 0 &&
    (buckets.length - index) * pitch > LABEL_WIDTH / 2;
  const shown = picked === undefined ? undefined : buckets[picked];

  return (
    <div class="chart stack" ref={ref}>
      <svg
        height={TOP + PLOT + BOTTOM}
        role="img"
        aria-label="Jobs finished over time. The arrow keys read each bar."
        {...keys}
        onPointerLeave={() => pick(undefined)}
      >
        {ticks.map((count) => (
          <g transform={`translate(0 ${Math.round(TOP + PLOT - heightOf(count)) + 0.5})`}>
            <line x1={LEFT} x2={width} />
            <text x={LEFT - 8} dy="0.32em" text-anchor="end">
              {count.toLocaleString(undefined, { notation: 'compact' })}
            </text>
          </g>
        ))}
        {buckets.map((bucket, index) => {
          let y = TOP + PLOT;
          return (
            <g transform={`translate(${LEFT + index * pitch} 0)`} onPointerEnter={() => pick(index)}>
              <rect class={index === picked ? 'column picked' : 'column'} y={TOP} width={pitch} height={PLOT} />
              {SERIES.map(([state, paint]) => {
                // One failure among thousands must still show.
                const height = bucket[state] && Math.max(2, heightOf(bucket[state]));
                return (
                  height > 0 && (
                    <rect
                      class={`mark ${paint}`}
                      x={pitch * 0.14}
                      y={(y -= height)}
                      width={pitch * 0.72}
                      height={height}
                      rx="1"
                    />
                  )
                );
              })}
              {isLabelled(bucket, index) && (
                <text x={pitch / 2} y={TOP + PLOT + 18} text-anchor="middle">
                  {timeOf(bucket)}
                </text>
              )}
            </g>
          );
        })}
        {most === 0 && (
          <text class="none" x={(LEFT + width) / 2} y={TOP + PLOT * 0.28} text-anchor="middle">
            No job finished in this time
          </text>
        )}
      </svg>
      <ul class="legend" aria-live={shown && 'polite'}>
        {SERIES.toReversed().map(([state, paint]) => (
          <li class={paint}>
            {capitalize(state)} {shown && <strong>{shown[state].toLocaleString()}</strong>}
          </li>
        ))}
        <li class="note">{shown ? timeOf(shown) : `${formatSeconds(bucketSeconds)} a bar`}</li>
      </ul>
    </div>
  );
}
