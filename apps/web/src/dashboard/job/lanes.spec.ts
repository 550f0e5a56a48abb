import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { layOut } from './lanes.js';

const span = fc.record({
  from: fc.nat(100),
  length: fc.integer({ min: 1, max: 30 }),
  worker: fc.constantFrom('a', 'b', 'c'),
});
const timeAt = (seconds) => new Date(seconds * 1000).toISOString();

it('puts each step in its worker’s band, over no other, in as few lanes as can be', async () => {
  await fc.assert(
    fc.property(fc.array(span, { minLength: 1, maxLength: 60 }), (spans) => {
      const steps = spans
        .toSorted((a, b) => a.from - b.from)
        .map(({ from, length, worker }) => ({ worker, startedAt: timeAt(from), endedAt: timeAt(from + length) }));
      const { bars, workers } = layOut(steps);
      for (const { name, firstLane, lanes } of workers) {
        const own = bars.filter(({ step }) => step.worker === name);
        const crowds = own.map((bar) => own.filter(({ from, to }) => from <= bar.from && bar.from < to));
        expect(crowds.every((crowd) => new Set(crowd.map(({ lane }) => lane)).size === crowd.length)).toBe(true);
        expect(own.every(({ lane }) => lane >= firstLane && lane < firstLane + lanes)).toBe(true);
        expect(lanes).toBe(Math.max(...crowds.map(({ length }) => length)));
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});
