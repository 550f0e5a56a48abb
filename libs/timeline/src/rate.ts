import type { Rate } from './media.js';

const NTSC = [24, 30, 48, 60, 120, 240].map((fps) => ({ num: fps * 1000, den: 1001 }));

export const perSecond = ({ num, den }: Rate): number => num / den;

/** 29.97 means 30000/1001. */
export function toRate(fps: number): Rate {
  const ntsc = NTSC.find((rate) => Math.abs(perSecond(rate) - fps) < 0.01);
  return ntsc ?? (Number.isInteger(fps) ? { num: fps, den: 1 } : { num: Math.round(fps * 1000), den: 1000 });
}

/** The nearest frame. A time halfway between two goes up, whatever floating point made of it. */
export const toFrames = (seconds: number, rate: Rate): number => Math.round(seconds * perSecond(rate) + 1e-6);

export const toSeconds = (frames: number, rate: Rate): number => (frames * rate.den) / rate.num;

export const roundTo = (value: number, places: number): number => Number(value.toFixed(places));

/** `01:41:02.500`, with as many hours as it takes. */
export function toClock(seconds: number): string {
  const ms = Math.round(seconds * 1000);
  return String(Math.floor(ms / 3600_000)).padStart(2, '0') + new Date(ms).toISOString().slice(-11, -1);
}
