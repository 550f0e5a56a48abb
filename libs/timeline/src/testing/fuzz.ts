import { AppError } from '@renderhall/errors';
import * as fc from 'fast-check';

/** Checks a property on seeded cases. `FUZZ=100 npm test -- libs` tries a hundred times as many. */
export async function fuzz(property: fc.Property<any>, numRuns = 200): Promise<void> {
  await fc.assert(property, { seed: 20_270_102, numRuns: numRuns * Number(process.env.FUZZ ?? 1) });
}

/** Nothing, for a refusal that is written for the caller. Any other error fails the test. */
export function refused(error: unknown): undefined {
  if (!(error instanceof AppError) || /undefined|NaN|\[object/.test(error.message.replaceAll(/".*"/gs, '')))
    throw error;
}

export function unlessRefused<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    return refused(error);
  }
}

/** Text that is put together from a format's own pieces, and anything else. */
export const jumbleOf = (...pieces: string[]) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 6 }, fc.string({ unit: 'binary', maxLength: 3 })),
      {
        maxLength: 40,
        size: 'max',
      },
    )
    .map((some) => some.join(''));

/** These bytes with a few of them changed, and perhaps cut short. */
export const damaged = (bytes: Buffer) =>
  fc
    .tuple(
      fc.array(fc.tuple(fc.nat(bytes.length - 1), fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 255))), { minLength: 1 }),
      fc.nat(bytes.length * 4),
    )
    .map(([changes, length]) => {
      const copy = Buffer.from(bytes);
      for (const [at, value] of changes) copy[at] = value;
      return copy.subarray(0, length);
    });
