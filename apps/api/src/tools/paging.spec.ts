import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { cutPage, pageAfter } from './paging.js';

it('reads back the position that it wrote in a cursor', async () => {
  const date = fc.date({ min: new Date(0), max: new Date('3000-01-01'), noInvalidDate: true });
  await fc.assert(
    fc.property(date, fc.stringMatching(/^job_[0-9a-f]{32}$/), (createdAt, id) => {
      const { nextCursor } = cutPage(Array(26).fill({ id, createdAt }));
      expect(pageAfter(nextCursor).where).toEqual({
        createdAt: { lte: createdAt },
        NOT: { createdAt, id: { gte: id } },
      });
    }),
    { seed: 1 },
  );
});

it('refuses any other cursor, or makes of it a position that Postgres can hold', async () => {
  const cursor = fc.string({
    unit: fc.constantFrom(...'-9e.\0\n'.split(''), '9999999', '-job_1'),
    minLength: 1,
    maxLength: 5,
  });
  await fc.assert(
    fc.property(cursor, (text) => {
      try {
        const { createdAt, id } = pageAfter(text).where.NOT;
        return createdAt.getFullYear() < 10_000 && /^\w+$/.test(id.gte);
      } catch (error) {
        return error.code === 'INVALID_ARGUMENT';
      }
    }),
    { seed: 1, numRuns: 1000 },
  );
});
