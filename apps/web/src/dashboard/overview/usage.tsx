import type { History, Usage } from '../../../../api/src/admin/wire.js';
import { counted, formatBytes, formatPercent, formatUsd } from '../../shared/format.js';
import { Card } from '../parts/page.js';
import { FrameShares, Shares } from '../parts/shares.js';

const PAINTS = ['encoded', 'copied', 'cached'];

const Total = ({ figure, note }: { figure: string; note: string }) => (
  <p class="total">
    <strong>{figure}</strong> <span class="muted">{note}</span>
  </p>
);

export function Reuse({ frames, during }: Pick<History, 'frames'> & { during: string }) {
  const all = frames.framesEncoded + frames.framesCopied + frames.framesCached;
  return (
    <Card title="Cache hits" aside={<small class="muted">frames, {during}</small>}>
      <Total figure={formatPercent(all && frames.framesCached / all)} note="of frames came from the cache" />
      <FrameShares frames={frames} />
    </Card>
  );
}

export function Storage({ assets, assetBytes, stagingBytes, cacheBytes, cacheLimitBytes }: Usage['storage']) {
  const shares = [
    { name: 'Assets', paint: 'encoded', amount: assetBytes, note: counted(assets, 'file') },
    { name: 'Uploads under way', paint: 'copied', amount: stagingBytes },
    { name: 'Cache', paint: 'cached', amount: cacheBytes, note: `up to ${formatBytes(cacheLimitBytes)}` },
  ];
  return (
    <Card title="Storage">
      <Total figure={formatBytes(assetBytes + stagingBytes + cacheBytes)} note="in the bucket" />
      <Shares shares={shares} format={formatBytes} />
    </Card>
  );
}

export function Spend({ usd, models }: Usage['spend']) {
  const shares = models
    .slice(0, 3)
    .map((each, index) => ({ name: each.model, paint: PAINTS[index]!, amount: each.usd }));
  const rest = models.slice(3).reduce((sum, each) => sum + each.usd, 0);
  if (rest > 0) shares.push({ name: 'Other models', paint: 'other', amount: rest });
  return (
    <Card title="Spend" aside={<small class="muted">this month</small>}>
      <Total figure={formatUsd(usd)} note="on paid voices and models" />
      {usd > 0 ? (
        <Shares shares={shares} format={formatUsd} />
      ) : (
        <p class="muted">
          An account can spend only once it has a monthly cap. Set one in <a href="#/accounts">Accounts</a>.
        </p>
      )}
    </Card>
  );
}
