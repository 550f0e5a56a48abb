import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { partBytesFor } from './parts.js';

it('keeps any object up to 5 TB within the limits of S3', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 5e12 }), (size) => {
      const partBytes = partBytesFor(size);
      expect(partBytes).toBeGreaterThanOrEqual(5 * 2 ** 20);
      expect(partBytes).toBeLessThanOrEqual(5 * 2 ** 30);
      expect(Math.ceil(size / partBytes)).toBeLessThanOrEqual(10_000);
    }),
  );
});

it('needs parts of only 16 MB for the largest upload', () => {
  expect(partBytesFor(100e9)).toBe(16e6);
});
