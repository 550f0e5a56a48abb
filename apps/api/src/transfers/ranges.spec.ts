import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { selectBytes } from './ranges.js';

const select = (range, size) => selectBytes({ range }, '"tag"', size);
const offset = fc.oneof(fc.nat(30), fc.constant(1e20));

it('gives the bytes that RFC 9110 gives for one range', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 20 }), offset, offset, (size, first, more) => {
      const span = (start, end) => (start < size ? { status: 206, start, length: end - start } : { status: 416 });
      expect(select(`bytes=${first}-${first + more}`, size)).toEqual(span(first, Math.min(size, first + more + 1)));
      expect(select(`bytes=${first}-`, size)).toEqual(span(first, size));
      expect(select(`bytes=-${more}`, size)).toEqual(span(Math.max(0, size - more), size));
    }),
    { seed: 1, numRuns: 500 },
  );
});

it('never reaches outside the file, which may be one member of a tar', async () => {
  const unit = fc.constantFrom('-', '-', ',', ' ', '0', '1', '9', '=', '.', 'e', '+', 'x', '9'.repeat(400));
  await fc.assert(
    fc.property(fc.string({ unit }), fc.nat(20), (text, size) => {
      const { status, start = 0, length = 0 } = select(`bytes=${text}`, size);
      expect([start, length, size - start - length].every((n) => Number.isInteger(n) && n >= 0)).toBe(true);
      expect({ 200: length === size, 206: length > 0, 416: true }[status]).toBe(true);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
