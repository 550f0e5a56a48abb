import type { Activity, History, Period, Usage } from '../../../../api/src/admin/wire.js';
import { useLive } from '../api.js';
import { Choices } from '../parts/lists.js';
import { Card, useTitle } from '../parts/page.js';
import type { Query } from '../route.js';
import { Figures } from './figures.js';
import { Health } from './health.js';
import { Failures, Unfinished } from './job-lists.js';
import { Queues } from './queues.js';
import { Throughput } from './throughput.js';
import { Reuse, Spend, Storage } from './usage.js';
import { Workers } from './workers.js';
import './overview.css';

const PERIODS: Record<Period, string> = { hour: 'last hour', day: 'last 24 hours', week: 'last 7 days' };
const CHOICES = [{ text: 'Hour' }, { value: 'day', text: 'Day' }, { value: 'week', text: 'Week' }];

export function OverviewPage({ query }: { query: Query }) {
  useTitle('Overview');
  const period = query['period'] === 'day' || query['period'] === 'week' ? query['period'] : 'hour';
  const live = useLive<Activity>('activity', () => 1000);
  const past = useLive<History>(`history?period=${period}`, () => (period === 'hour' ? 3000 : 30_000));
  const totals = useLive<Usage>('usage', () => 15_000);
  const [activity, history, usage] = [live.data, past.data, totals.data];

  return (
    <>
      <Health live={{ data: activity, error: live.error ?? past.error ?? totals.error }} />
      {activity && history && usage && (
        <>
          <Figures activity={activity} history={history} during={PERIODS[period]} />
          <div class="columns">
            <Unfinished activity={activity} />
            <Failures jobs={activity.failures} />
          </div>
          <div class="columns wide-first">
            <Card title="Jobs finished" aside={<Choices page="#/" query={query} name="period" choices={CHOICES} />}>
              <Throughput {...history} />
            </Card>
            <Queues queues={activity.queues} />
          </div>
          <Workers workers={activity.workers} />
          <div class="columns three">
            <Reuse frames={history.frames} during={PERIODS[period]} />
            <Storage {...usage.storage} />
            <Spend {...usage.spend} />
          </div>
        </>
      )}
    </>
  );
}
