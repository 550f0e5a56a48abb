import { perSecond, toRate, type Rate } from '@renderhall/timeline';

const USUAL_RATES = [10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 144, 240];
const FALLBACK = 30;

/**
 * The rate that a source plays at, from its frames' times. A header's rate is used only where they bear it out:
 * phones and screen recorders write 1000, 90000 or an average there.
 */
export function frameRateOf(times: number[], headerRate: string): Rate {
  const sorted = times.toSorted((a, b) => a - b);
  const gaps = sorted.slice(1).map((time, index) => time - (sorted[index] ?? 0));
  const median = gaps.toSorted((a, b) => a - b)[Math.floor(gaps.length / 2)];
  if (!median) return toRate(FALLBACK);
  // Matroska rounds times to the millisecond, so 30 fps is a mix of 33 and 34.
  const usual = gaps.filter((gap) => Math.abs(gap - median) <= median * 0.25);
  const fps = usual.length / usual.reduce((sum, gap) => sum + gap, 0);
  const isSteady = usual.length >= gaps.length * 0.9;
  if (fps < (isSteady ? 1 : 23)) return toRate(FALLBACK);

  const isNear = (rate: number, share: number) => Math.abs(rate - fps) <= fps * share;
  const [num = 0, den = 0] = headerRate.split('/').map(Number);
  const claimed = toRate(num / den || FALLBACK);
  if (isNear(perSecond(claimed), 0.01) && claimed.den !== 1000 && fps <= 240) return claimed;
  const [nearest = FALLBACK] = USUAL_RATES.toSorted((a, b) => Math.abs(a - fps) - Math.abs(b - fps));
  return toRate(isNear(nearest, isSteady ? 0.03 : 1) || fps > 240 ? nearest : Number(fps.toFixed(2)));
}
