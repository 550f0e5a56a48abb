import { AppError } from '@renderhall/errors';
import { roundTo } from '../rate.js';

/** Refuses a request. The message starts with the path of the field at fault, and ends with the fix. */
export function refuse(message: string): never {
  throw new AppError('INVALID_ARGUMENT', message);
}

export function refuseOverLimit(message: string): never {
  throw new AppError('LIMIT_EXCEEDED', message);
}

export const seconds = (value: number): string => `${roundTo(value, 3)} s`;

/** A transcode's scene has no path: its fields are the tool's own arguments. */
export const field = (path: string, name: string): string => (path ? `${path}.${name}` : name);
