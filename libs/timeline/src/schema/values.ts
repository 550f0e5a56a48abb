import { colord, extend } from 'colord';
import names from 'colord/plugins/names';
import { z } from 'zod';

extend([names]);

/** No time, length, colour or position is longer, so a longer string is refused unread. */
const isShort = (value: unknown): value is string => typeof value === 'string' && value.length <= 100;

/** A number, or a string that `read` turns into one. One `type` list is far shorter to a model than an `anyOf`. */
function numberOrText<T>(expected: string, read: (value: number | string) => T | undefined) {
  return z
    .unknown()
    .transform((value, ctx) => {
      const result = typeof value === 'number' || isShort(value) ? read(value) : undefined;
      if (result === undefined) ctx.issues.push({ code: 'custom', input: value, message: `Use ${expected}.` });
      return result ?? z.NEVER;
    })
    .meta({ type: ['number', 'string'] });
}

const CLOCK = /^(?:(?:\d+:[0-5]?\d|\d+):[0-5]?\d|\d+)(?:\.\d+)?$/;

function toSeconds(value: number | string): number | undefined {
  if (typeof value === 'string' && !CLOCK.test(value)) return undefined;
  const seconds =
    typeof value === 'number' ? value : value.split(':').reduce((sum, part) => sum * 60 + Number(part), 0);
  return seconds >= 0 && seconds < 1e7 ? seconds : undefined;
}

export const Time = numberOrText('seconds from 0 to under 10 million, or a time such as "1:41:02.5"', toSeconds);
export const Duration = numberOrText(
  'seconds above 0 and under 10 million, or a time such as "1:30"',
  (value) => toSeconds(value) || undefined,
);

/** Pixels, or a share of the whole such as "12%". */
export type Length = number | `${number}%`;

function toLength(value: number | string, isAllowed: (amount: number) => boolean): Length | undefined {
  const [, digits, unit] = /^(-?\d+(?:\.\d+)?)(%|px)?$/.exec(String(value)) ?? [];
  const amount = typeof value === 'number' ? value : Number(digits);
  if (!isAllowed(amount) || Math.abs(amount) > (unit === '%' ? 400 : 32_768)) return undefined;
  return unit === '%' ? `${amount}%` : amount;
}

export const Offset = numberOrText('up to 32768 pixels, or a share such as "12%", up to 400%', (value) =>
  toLength(value, Number.isFinite),
);
export const Extent = numberOrText('above 0 and up to 32768 pixels, or a share such as "12%", up to 400%', (value) =>
  toLength(value, (amount) => amount > 0),
);

export const Color = z
  .string()
  .refine((value) => isShort(value) && colord(value).isValid(), 'Use a CSS colour such as "#102030" or "white".');

/** A CSS colour as `#rrggbbaa`, which both ffmpeg and Pango read. */
export function toHex(color: string): string {
  return colord(color).toHex().padEnd(9, 'f');
}

/** Text that reaches a file or a tag. Postgres and C strings can hold neither a NUL nor half a surrogate pair. */
export const text = (max: number) =>
  z
    .string()
    .min(1)
    .max(max)
    .refine((value) => value.isWellFormed() && !value.includes('\0'), 'Remove the NUL or the broken character.');

export const Source = text(2048);
export const Volume = z.number().min(0).max(16);
export const Pixels = z.number().min(16).max(8192);
export const Language = z.string().regex(/^[a-z]{2,3}$/, 'Use a code such as "en".');
export const Loudness = z.number().min(-40).max(-5);

export const Position = z.preprocess(
  // CSS takes the two words in either order, and "top center" for "top".
  (value) => {
    if (!isShort(value)) return value;
    const words = value.split(/[\s-]+/).filter((word) => word !== 'center');
    return (/^(left|right)$/.test(words[0] ?? '') ? words.reverse() : words).join(' ') || 'center';
  },
  z.enum(['center', 'top', 'bottom', 'left', 'right', 'top left', 'top right', 'bottom left', 'bottom right']),
);
export type Position = z.infer<typeof Position>;
