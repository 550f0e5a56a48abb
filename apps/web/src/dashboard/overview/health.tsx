import type { Activity } from '../../../../api/src/admin/wire.js';
import { counted } from '../../shared/format.js';
import { Icon } from '../../shared/icon.js';
import { Badge } from '../../shared/status.js';
import { usePoll, type Live } from '../api.js';
import { Staleness } from '../parts/page.js';
import { concernsOf, DEPENDENCIES } from './concerns.js';

const MAX_LISTED = 4;

async function readDown(): Promise<string[]> {
  const response = await fetch('readyz', { signal: AbortSignal.timeout(10_000) });
  return ((await response.json()) as { down?: string[] }).down ?? [];
}

/** The verdict at the top of the overview. It never says that all is well on old data. */
export function Health({ live }: { live: Live<Activity> }) {
  const readiness = usePoll('readyz', readDown, () => 3000);
  const down = readiness.error ? undefined : readiness.data;
  const concerns = concernsOf(down ?? [], live.error ? undefined : live.data);
  if (live.error && concerns.length === 0) concerns.push({ tone: 'bad', text: live.error.message });
  if (concerns.length === 0 && !(live.data && (down || readiness.error))) return <Staleness live={{}} />;

  const [worst, ...others] = concerns;
  const notes = others.slice(0, MAX_LISTED).map(({ text }) => `${text}.`);
  if (others.length > MAX_LISTED) notes.push(`And ${others.length - MAX_LISTED} more.`);
  return (
    <section class={`health ${worst?.tone ?? 'good'}`} aria-label="Health">
      <Icon name={worst ? 'warning' : 'check'} />
      <div>
        <h1 aria-live="polite">{worst?.text ?? 'Everything is working'}</h1>
        <p class="muted">
          {notes.join(' ') ||
            (live.error ? 'The figures are out of date until it is back.' : live.data && summarize(live.data))}
        </p>
      </div>
      {down && (
        <ul class="row">
          {Object.entries(DEPENDENCIES).map(([id, name]) => (
            <li>
              {down.includes(id) ? (
                <Badge tone="bad" icon="cross">
                  {name} down
                </Badge>
              ) : (
                <Badge tone="good" icon="check">
                  {name}
                </Badge>
              )}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function summarize({ workers, jobs }: Activity): string {
  const unfinished = jobs.running + jobs.queued;
  const taking = counted(workers.filter(({ isDraining }) => !isDraining).length, 'worker');
  return unfinished > 0
    ? `${counted(unfinished, 'job')} in hand, and ${taking} taking steps.`
    : `Idle, with ${taking} ready.`;
}
