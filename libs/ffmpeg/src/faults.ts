import { AppError } from '@renderhall/errors';
import type { Warning } from '@renderhall/timeline';

// What can be wrong with a source. ffmpeg only logs most of it, and still exits with 0.

/** ffmpeg itself takes no picture of 2^28 pixels, and calls it invalid just as it does one of none. */
const SURELY_TOO_MANY_PIXELS = 2 ** 27;

export function unreadable(name: string, cause: string): AppError {
  return new AppError('MEDIA_UNREADABLE', `${name} cannot be read: ${cause}`);
}

export function overLimit(name: string, what: string, limit: number | string): AppError {
  return new AppError('LIMIT_EXCEEDED', `${name} ${what}, and the limit is ${limit}.`);
}

export function damageWarning(name: string, part: 'picture' | 'sound'): Warning {
  return { code: 'SOURCE_DAMAGED', message: `Some of the ${part} of ${name} is damaged, and may have glitches.` };
}

/** The size of a picture that a decoder has turned down as too large, if this line of the log says so. */
export function oversizeIn(line: string): string | undefined {
  const [, width, height, exceeds] =
    /^\[[^\]]* @ .* Picture size (\d+)x(\d+) (?:(exceeds)|is invalid)/.exec(line) ?? [];
  return exceeds || Number(width) * Number(height) > SURELY_TOO_MANY_PIXELS ? `${width}x${height}` : undefined;
}
