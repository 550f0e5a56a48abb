import type { Step } from '../../../../api/src/admin/wire.js';

/** `from` and `to` are seconds since the first step began. */
export type Bar = { step: Step; from: number; to: number; lane: number };
export type Layout = {
  bars: Bar[];
  workers: { name: string; firstLane: number; lanes: number }[];
  lanes: number;
  seconds: number;
};

/** Gives each worker as many lanes as it had steps at once, and each step a lane. `steps` are oldest first. */
export function layOut(steps: Step[]): Layout {
  const zero = Date.parse(steps[0]?.startedAt ?? '');
  const at = (time: string) => (Date.parse(time) - zero) / 1000;
  const bars = steps.map((step) => ({
    step,
    from: at(step.startedAt),
    to: Math.max(at(step.startedAt), at(step.endedAt)),
    lane: 0,
  }));

  const workers = [];
  let lanes = 0;
  for (const [name, own] of [...Map.groupBy(bars, ({ step }) => step.worker)].sort(([a], [b]) =>
    a.localeCompare(b, 'en', { numeric: true }),
  )) {
    const ends: number[] = [];
    for (const bar of own) {
      const free = ends.findIndex((end) => end <= bar.from);
      const lane = free < 0 ? ends.length : free;
      ends[lane] = bar.to;
      bar.lane = lanes + lane;
    }
    workers.push({ name, firstLane: lanes, lanes: ends.length });
    lanes += ends.length;
  }
  return { bars, workers, lanes, seconds: bars.reduce((latest, { to }) => Math.max(latest, to), 0.01) };
}
