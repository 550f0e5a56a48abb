import type { Frames } from '../../../../api/src/admin/wire.js';
import { formatPercent } from '../../shared/format.js';

/** `paint` is a class that sets `--tone`. */
export type Share = { name: string; paint: string; amount: number; note?: string };

/** A bar split into parts, with a line for each. */
export function Shares({ shares, format }: { shares: Share[]; format: (amount: number) => string }) {
  const total = shares.reduce((sum, { amount }) => sum + amount, 0);
  return (
    <div class="stack">
      <div class="shares" aria-hidden="true">
        {shares.map(({ paint, amount }) => amount > 0 && <i class={paint} style={{ flexGrow: amount / total }} />)}
      </div>
      <ul class="legend lines">
        {shares.map(({ name, paint, amount, note }) => (
          <li class={paint}>
            <span class="clip">
              {name} {note && <small class="muted">{note}</small>}
            </span>
            <strong>{format(amount)}</strong>
            <span class="muted">{formatPercent(total && amount / total)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}

export const frameShares = ({ framesEncoded = 0, framesCopied = 0, framesCached = 0 }: Frames = {}): Share[] => [
  { name: 'Encoded', paint: 'encoded', amount: framesEncoded },
  { name: 'Copied', paint: 'copied', amount: framesCopied },
  { name: 'Cached', paint: 'cached', amount: framesCached },
];

export const FrameShares = ({ frames }: { frames: Frames }) => (
  <Shares shares={frameShares(frames)} format={(count) => count.toLocaleString()} />
);
