import type { Step } from '../../../../api/src/admin/wire.js';
import { frameShares } from '../parts/shares.js';

export type Box = { x: number; y: number; width: number; height: number };

/** The colours of a step's bar, each with its share of the height. The length is time, which frames say little about. */
export function paintsOf({ state, kind, stats }: Step): { paint: string; share: number }[] {
  const whole = (paint: string) => [{ paint, share: 1 }];
  if (state !== 'done') return whole({ running: 'busy', failed: 'bad', stopped: 'stopped' }[state]);
  const parts = frameShares(stats).filter(({ amount }) => amount > 0);
  const frames = parts.reduce((sum, { amount }) => sum + amount, 0);
  if (frames === 0) return whole(kind === 'encode' ? 'encoded' : 'other');
  return parts.map(({ paint, amount }) => ({ paint, share: amount / frames }));
}

/** One path for each colour, so that thousands of steps are as quick to redraw as ten. */
export function Bars({ steps, boxes }: { steps: Step[]; boxes: Box[] }) {
  const paths: Record<string, string> = {};
  const labels = steps.map((step, index) => {
    const { x, y, width, height } = boxes[index]!;
    let top = y;
    for (const { paint, share } of paintsOf(step)) {
      paths[paint] = `${paths[paint] ?? ''}M${x} ${top}h${width}v${share * height}H${x}z`;
      top += share * height;
    }
    const fits = height > 16 && width > step.kind.length * 7 + 12;
    return (
      fits && (
        <text class="kind" x={x + 6} y={y + height / 2} dy="0.32em">
          {step.kind}
        </text>
      )
    );
  });
  // Failures are drawn last, over any neighbours that crowd them.
  const paints = Object.keys(paths).sort((a, b) => Number(a === 'bad') - Number(b === 'bad'));
  return (
    <>
      {paints.map((paint) => (
        <path class={`mark ${paint}`} d={paths[paint]} />
      ))}
      {labels.filter(Boolean)}
    </>
  );
}

/** The index of the box under a point, or of the nearest within a few pixels. */
export function boxAt(boxes: Box[], x: number, y: number): number | undefined {
  let [nearest, least] = [undefined as number | undefined, 8];
  boxes.forEach((box, index) => {
    const distance = Math.max(0, box.x - x, x - box.x - box.width) + Math.max(0, box.y - y, y - box.y - box.height);
    if (distance < least) [nearest, least] = [index, distance];
  });
  return nearest;
}
