import { useMemo } from 'preact/hooks';
import { useLive } from '../api.js';
import { CopyButton } from '../parts/copy-button.js';
import { Card, Staleness } from '../parts/page.js';

/** Laying out megabytes of text would freeze the page. */
const MAX_SHOWN = 100_000;
const HOUR_MS = 3600_000;

export function Request({ id }: { id: string }) {
  const live = useLive<object>(`jobs/${id}/request`, () => HOUR_MS);
  const text = useMemo(() => live.data && JSON.stringify(live.data, null, 2), [live.data]);
  return (
    <Card title="Request" aside={text && <CopyButton text={text} />}>
      {text ? (
        <pre class="listing" tabIndex={0}>
          {text.slice(0, MAX_SHOWN)}
        </pre>
      ) : (
        <Staleness live={live} />
      )}
      {text && text.length > MAX_SHOWN && (
        <small class="muted">This is only its beginning. Copy takes all of it.</small>
      )}
    </Card>
  );
}
