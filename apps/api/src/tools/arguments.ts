import { z } from 'zod';

/** Postgres can hold neither a NUL nor half a surrogate pair. */
export const ShortText = z
  .string()
  .min(1)
  .max(200)
  .refine((text) => text.isWellFormed() && !text.includes('\0'), 'Remove the NUL or the broken character.');

/** Under the 60 s after which many hosts give up on a call. */
export const WaitSeconds = z.number().min(0).max(50).optional();

/** Prisma passes `%` and `_` on to LIKE, where they would be wildcards. */
export const Query = z
  .string()
  .max(200)
  .transform((text) =>
    text
      .toWellFormed()
      .replaceAll('\0', '')
      .replace(/[\\%_]/g, '\\$&'),
  )
  .optional();

/** For a tool that can spend money. */
export const SPENDING = {
  maxCostUsd: z.number().min(0).max(1e6).optional().describe('Refuse the job if it would cost more.'),
};
