import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { formatSeconds } from '../../shared/format.js';
import { roundUp, useWidth, type usePick } from '../parts/drawing.js';
import { Bars, boxAt, type Box } from './bars.js';
import type { Layout } from './lanes.js';

const AXIS = 22;
const PADDING = 4;
const TICK_WIDTH = 90;
const CLOCK_TICKS = [10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 86_400];

type Props = { layout: Layout; zoom: number; picking: ReturnType<typeof usePick> };

/** Steps as bars along time, in a band for each worker. */
export function Timeline({ layout, zoom, picking: [picked, pick, keys] }: Props) {
  const [view, viewWidth] = useWidth();
  const width = viewWidth * zoom;
  const { bands, boxes, height } = useMemo(() => measure(layout, width), [layout, width]);
  const drawing = useMemo(
    () => (
      <>
        <Axis seconds={layout.seconds} width={width} height={height} />
        {bands.map(({ top }) => (
          <line x2={width} y1={top + 0.5} y2={top + 0.5} />
        ))}
        <Bars steps={layout.bars.map(({ step }) => step)} boxes={boxes} />
      </>
    ),
    [boxes],
  );

  // Zooming keeps the middle of the view where it is, and the arrow keys keep their step in it.
  const middle = useRef(0.5);
  const centre = (x: number) => void (view.current!.scrollLeft = x - viewWidth / 2);
  const outline = picked === undefined ? undefined : boxes[picked];
  useLayoutEffect(() => centre(middle.current * width), [zoom]);
  useLayoutEffect(() => {
    const left = view.current!.scrollLeft;
    if (outline && (outline.x + outline.width < left || outline.x > left + viewWidth)) centre(outline.x);
  }, [picked]);
  const point = ({ offsetX, offsetY }: PointerEvent) => pick(boxAt(boxes, offsetX, offsetY));

  return (
    <div class="timeline chart">
      <ul style={{ paddingTop: `${AXIS}px` }}>
        {bands.map((band) => (
          <li class="clip" title={band.name} style={{ lineHeight: `${band.height}px` }}>
            {band.name}
          </li>
        ))}
      </ul>
      <div
        ref={view}
        role="img"
        aria-label="Steps by worker. The arrow keys read each step."
        {...keys}
        onPointerLeave={({ pointerType }) => pointerType === 'mouse' && pick(undefined)}
        onScroll={({ currentTarget }) => (middle.current = (currentTarget.scrollLeft + viewWidth / 2) / width)}
      >
        <svg style={{ width: `${width}px` }} height={height} onPointerMove={point} onPointerDown={point}>
          {width > 0 && drawing}
          {outline && <rect class="outline" {...outline} />}
        </svg>
      </div>
    </div>
  );
}

/** Lanes get thinner as there are more of them. */
function measure({ bars, workers, lanes, seconds }: Layout, width: number) {
  const lane = Math.max(4, Math.min(26, Math.floor(360 / lanes)));
  let height = AXIS;
  const bands = workers.map((worker) => {
    const band = { ...worker, top: height, height: Math.max(20, worker.lanes * lane + 2 * PADDING) };
    height += band.height;
    return band;
  });
  const tops = bands.flatMap((band) =>
    Array.from({ length: band.lanes }, (_, index) => band.top + PADDING + index * lane),
  );
  const boxes = bars.map((bar): Box => {
    const length = ((bar.to - bar.from) / seconds) * width;
    // Bars too short to spare a pixel for a gap run together, and so still show where a worker was busy.
    const size = { width: length > 3 ? length - 1 : Math.max(1, length), height: lane - (lane > 12 ? 3 : 1) };
    return { x: Math.min(width - 1, (bar.from / seconds) * width), y: tops[bar.lane]! + 1, ...size };
  });
  return { bands, boxes, height };
}

function Axis({ seconds, width, height }: { seconds: number; width: number; height: number }) {
  const least = (seconds * TICK_WIDTH) / Math.max(TICK_WIDTH, width);
  const tick = (least > 5 && CLOCK_TICKS.find((each) => each >= least)) || roundUp(Math.max(0.01, least));
  return Array.from({ length: Math.ceil(seconds / tick) }, (_, index) => {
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
  });
}
