import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import type { Step } from '../../../../api/src/admin/wire.js';
import { formatSeconds } from '../../shared/format.js';
import { roundUp, useWidth, type usePick } from '../parts/drawing.js';
import { frameShares } from '../parts/shares.js';
import type { Bar, Layout } from './lanes.js';

const AXIS = 22;
const PADDING = 4;
const TICK_WIDTH = 90;
const CLOCK_TICKS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

/** The colours of a step's bar, each with its share of the length. */
export function paintsOf({ state, kind, stats }: Step): { paint: string; share: number }[] {
  const whole = (paint: string) => [{ paint, share: 1 }];
  if (state !== 'done') return whole({ running: 'busy', failed: 'bad', stopped: 'stopped' }[state]);
  const parts = frameShares(stats).filter(({ amount }) => amount > 0);
  const frames = parts.reduce((sum, { amount }) => sum + amount, 0);
  if (frames === 0) return whole(kind === 'encode' ? 'encoded' : 'other');
  return parts.map(({ paint, amount }) => ({ paint, share: amount / frames }));
}

type Props = {
  layout: Layout;
  zoom: number;
  picked?: Bar;
  onPick: (index?: number) => void;
  keys: ReturnType<typeof usePick>[2];
};

/** Steps as bars along time, in a band for each worker. Lanes get thinner as there are more of them. */
export function Timeline({ layout, zoom, picked, onPick, keys }: Props) {
  const [view, viewWidth] = useWidth();
  const { bars, workers, lanes, seconds } = layout;
  const width = viewWidth * zoom;
  const lane = Math.max(4, Math.min(26, Math.floor(360 / lanes)));

  const { bands, boxOf, drawing } = useMemo(() => {
    let height = AXIS;
    const bands = workers.map((worker) => {
      const band = { ...worker, top: height, height: Math.max(20, worker.lanes * lane + 2 * PADDING) };
      height += band.height;
      return band;
    });
    const tops = bands.flatMap((band) =>
      Array.from({ length: band.lanes }, (_, index) => band.top + PADDING + index * lane),
    );
    const boxOf = (bar: Bar) => {
      const length = ((bar.to - bar.from) / seconds) * width;
      // Bars too short to spare a pixel for a gap run together, and so still show where a worker was busy.
      const size = { width: length > 3 ? length - 1 : Math.max(1, length), height: lane - (lane > 8 ? 3 : 1) };
      return { x: (bar.from / seconds) * width, y: tops[bar.lane]! + 1, ...size };
    };
    const least = (seconds * TICK_WIDTH) / Math.max(TICK_WIDTH, width);
    const tick = (least > 5 && CLOCK_TICKS.find((each) => each >= least)) || roundUp(Math.max(0.01, least));
    const drawing = (
      <>
        {Array.from({ length: Math.ceil(seconds / tick) }, (_, index) => {
          const x = Math.round(((index * tick) / seconds) * width) + 0.5;
          return (
            <>
              <line x1={x} x2={x} y2={height} />
              {width - x > 60 && (
                <text x={x + 5} y={13}>
                  {formatSeconds(index * tick)}
                </text>
              )}
            </>
          );
        })}
        {bands.map(({ top }) => (
          <line x2={width} y1={top + 0.5} y2={top + 0.5} />
        ))}
        {bars.map((bar, index) => (
          <Mark step={bar.step} {...boxOf(bar)} onPick={() => onPick(index)} />
        ))}
      </>
    );
    return { bands, boxOf, drawing };
  }, [layout, width]);

  // Zooming keeps the middle of the view where it is, and the arrow keys keep their step in it.
  const middle = useRef(0.5);
  useLayoutEffect(() => void (view.current!.scrollLeft = middle.current * width - viewWidth / 2), [zoom]);
  const outline = picked && boxOf(picked);
  useLayoutEffect(() => {
    const left = view.current!.scrollLeft;
    if (outline && (outline.x + outline.width < left || outline.x > left + viewWidth))
      view.current!.scrollLeft = outline.x - viewWidth / 2;
  }, [picked?.step.id]);

  return (
    <div class="timeline chart">
      <ul style={{ paddingTop: `${AXIS}px` }}>
        {bands.map(({ name, height }) => (
          <li class="clip" title={name} style={{ lineHeight: `${height}px` }}>
            {name}
          </li>
        ))}
      </ul>
      <div
        ref={view}
        role="img"
        aria-label="Steps by worker. The arrow keys read each step."
        {...keys}
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && onPick(undefined)}
        onScroll={({ currentTarget }) => (middle.current = (currentTarget.scrollLeft + viewWidth / 2) / width)}
      >
        <svg style={{ width: `${width}px` }} height={bands.reduce((sum, { height }) => sum + height, AXIS)}>
          {drawing}
          {outline && <rect class="outline" {...outline} rx="2" />}
        </svg>
      </div>
    </div>
  );
}

type MarkProps = { step: Step; x: number; y: number; width: number; height: number; onPick: () => void };

function Mark({ step, x, y, width, height, onPick }: MarkProps) {
  let end = x;
  return (
    <g onPointerEnter={onPick}>
      {paintsOf(step).map(({ paint, share }) => (
        <rect
          class={`mark ${paint}`}
          x={(end += share * width) - share * width}
          y={y}
          width={share * width}
          height={height}
          rx={width > 8 ? 2 : 0}
        />
      ))}
      {height > 16 && width > step.kind.length * 7 + 12 && (
        <text class="kind" x={x + 6} y={y + height / 2} dy="0.32em">
          {step.kind}
        </text>
      )}
    </g>
  );
}
