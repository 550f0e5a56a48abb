import { AppError } from '@renderhall/errors';
import type { Filters } from '../graph.js';
import type { Levels } from './levels.js';

// The meter rounds to a tenth, so both limits are a tenth inside what is promised.
const TOLERANCE_LU = 0.4;
const PEAK_LIMIT_DB = -1.1;
/** After this many corrections, loudness is given up to hold the peak. */
const MOST_CORRECTIONS = 10;

/** A slow limiter is the cleanest. A quicker one gets louder, and needs oversampling to catch peaks between samples. */
const LIMITERS = [
  { times: 'attack=5:release=50', oversampling: 1 },
  { times: 'attack=1.5:release=8', oversampling: 4 },
  { times: 'attack=0.3:release=1', oversampling: 4 },
];

/** A gain and a limiter, both in dB, and how to correct them from what comes out. */
export type Gain = {
  gain: number;
  ceiling: number;
  limiter: number;
  corrections: number;
  /** The gain before the last correction, and the loudness that it gave. */
  last?: { gain: number; loudness: number };
};

export const gainOf = (gain: number, ceiling: number): Gain => ({ gain, ceiling, limiter: 0, corrections: 0 });

export function filtersOf({ gain, ceiling, limiter }: Gain, sampleRate: number): Filters {
  const { times, oversampling } = LIMITERS[limiter]!;
  return [
    gain !== 0 && `volume=${gain.toFixed(2)}dB`,
    oversampling > 1 && `aresample=${sampleRate * oversampling}`,
    `alimiter=limit=${Math.max(0.0625, 10 ** (ceiling / 20)).toFixed(5)}:level=false:latency=true:${times}`,
    oversampling > 1 && `aresample=${sampleRate}`,
    'asetpts=N/SR/TB',
  ];
}

/** The settings for another pass, or nothing when these levels will do. */
export function corrected(settings: Gain, { loudness, peak }: Levels, target: number): Gain | undefined {
  if (loudness === undefined) return undefined;
  const { gain, ceiling, limiter, last } = settings;
  const corrections = settings.corrections + 1;
  const [short, over] = [target - loudness, peak - PEAK_LIMIT_DB];
  if (corrections > MOST_CORRECTIONS + 3)
    throw new AppError('CHECK_FAILED', `The sound’s true peak stays at ${peak} dBTP.`);
  if (over <= 0 && (Math.abs(short) <= TOLERANCE_LU || corrections > MOST_CORRECTIONS)) return undefined;
  const lowered = over > 0 ? ceiling - over - 0.1 : ceiling;
  if (corrections > MOST_CORRECTIONS) return { ...settings, corrections, gain: gain - over, ceiling: lowered };

  // Once the limiter is working, a decibel of gain gives less than a decibel of loudness.
  const slope = last && Math.abs(gain - last.gain) > 0.3 ? (loudness - last.loudness) / (gain - last.gain) : 1;
  if (slope < 0.4 && short > TOLERANCE_LU && limiter < LIMITERS.length - 1) {
    return { gain, ceiling: lowered, limiter: limiter + 1, corrections };
  }
  const change =
    Math.abs(short) > TOLERANCE_LU / 2 ? Math.min(12 + short, short / Math.min(1, Math.max(0.2, slope))) : 0;
  return { gain: gain + change, ceiling: lowered, limiter, corrections, last: { gain, loudness } };
}
