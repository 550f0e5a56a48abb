import { Injectable } from '@nestjs/common';
import { Spend } from '@renderhall/accounts';
import { Workers } from '@renderhall/jobs';
import { collectDefaultMetrics, Counter, Gauge, Registry } from 'prom-client';
import { Dependencies } from './dependencies.js';
import { Vitals } from './vitals.js';

const HOUR_MS = 3600_000;

/** Each metric's labels and meaning. Those that end in `_total` are counters. */
export const METRICS = {
  dependency_up: [['dependency'], 'Whether this replica can reach Postgres, Valkey and S3.'],
  http_responses_total: [['status'], 'Answers that this replica has given.'],
  queue_steps: [
    ['queue', 'state'],
    'Steps that are `waiting` for a slot, `running`, or `blocked` by others or a delay.',
  ],
  queue_oldest_wait_seconds: [['queue'], 'How long the oldest waiting step has waited.'],
  queue_paused: [['queue'], 'Whether the operator has paused the queue.'],
  jobs: [['state'], 'Unfinished jobs.'],
  jobs_ended_total: [['state'], 'Jobs that have ended.'],
  failures_last_hour: [['code'], 'Jobs that failed in the last hour.'],
  frames_last_hour: [['origin'], 'Frames `encoded`, `copied` or `cached` by the jobs that ended in the last hour.'],
  workers: [['state'], 'Workers that are `active` or `draining`.'],
  worker_slots: [['worker'], 'How many encodes it runs at once.'],
  worker_free_bytes: [['worker'], 'Its free scratch space.'],
  stored_bytes: [['kind'], 'Bytes in the bucket: `assets`, `cache` and `staging`.'],
  month_spend_usd: [[], 'What paid models have cost all accounts in this calendar month.'],
  webhooks_failing: [[], 'Webhooks that have failed and will be tried again.'],
} as const;

type Name = keyof typeof METRICS;
type Setter = (name: Name, value: number | boolean, ...labels: string[]) => void;

/** The service's figures in Prometheus's format. Each scrape reads them afresh, so a worker that has gone leaves none. */
@Injectable()
export class Metrics {
  private readonly process = new Registry();
  private readonly responses = new Map<number, number>();

  constructor(
    private readonly dependencies: Dependencies,
    private readonly spend: Spend,
    private readonly vitals: Vitals,
    private readonly workers: Workers,
  ) {
    collectDefaultMetrics({ register: this.process, eventLoopMonitoringPrecision: 100 });
  }

  countResponse(status: number): void {
    this.responses.set(status, (this.responses.get(status) ?? 0) + 1);
  }

  async scrape(): Promise<{ contentType: string; text: string }> {
    const registry = Registry.merge([this.process]);
    const set: Setter = (name, value, ...labels) =>
      metricIn(registry, name)
        .labels(...labels)
        .inc(Number(value));

    const up = await this.dependencies.check();
    for (const [name, isUp] of Object.entries(up)) set('dependency_up', isUp, name);
    for (const [status, count] of this.responses) set('http_responses_total', count, String(status));
    if (up.postgres) await Promise.all([this.readQueues(set), this.readJobs(set), this.readCapacity(set)]);
    return { contentType: registry.contentType, text: await registry.metrics() };
  }

  private async readQueues(set: Setter): Promise<void> {
    for (const queue of await this.vitals.queues()) {
      for (const state of ['waiting', 'running', 'blocked'] as const)
        set('queue_steps', queue[state], queue.name, state);
      set('queue_oldest_wait_seconds', queue.oldestWaitSeconds, queue.name);
      if (queue.isPaused !== undefined) set('queue_paused', queue.isPaused, queue.name);
    }
  }

  private async readJobs(set: Setter): Promise<void> {
    const { queued, running, ...ended } = await this.vitals.jobs();
    for (const [state, count] of Object.entries({ queued, running })) set('jobs', count, state);
    for (const [state, count] of Object.entries(ended)) set('jobs_ended_total', count, state);
    const since = new Date(Date.now() - HOUR_MS);
    for (const { code, count } of await this.vitals.failures(since)) set('failures_last_hour', count, code);
    for (const [name, count] of Object.entries(await this.vitals.frames(since))) {
      set('frames_last_hour', count, name.replace('frames', '').toLowerCase());
    }
    for (const usd of [0, ...(await this.spend.thisMonth()).values()]) set('month_spend_usd', usd);
    set('webhooks_failing', await this.vitals.webhooksFailing());
  }

  private async readCapacity(set: Setter): Promise<void> {
    const workers = await this.workers.list();
    const draining = workers.filter(({ isDraining }) => isDraining).length;
    set('workers', workers.length - draining, 'active');
    set('workers', draining, 'draining');
    for (const { name, slots, freeBytes } of workers) {
      set('worker_slots', slots, name);
      set('worker_free_bytes', freeBytes, name);
    }
    const { assetBytes: assets, cacheBytes: cache, stagingBytes: staging } = await this.vitals.storage();
    for (const [kind, bytes] of Object.entries({ assets, cache, staging })) set('stored_bytes', bytes, kind);
  }
}

/** Made only when it has a value, since one with no labels would otherwise read as 0. */
function metricIn(registry: Registry, name: Name): Counter | Gauge {
  const [labelNames, help] = METRICS[name];
  const options = { name: `renderhall_${name}`, help, labelNames, registers: [registry] };
  const made = registry.getSingleMetric(options.name) as Counter | Gauge | undefined;
  return made ?? (name.endsWith('_total') ? new Counter<string>(options) : new Gauge<string>(options));
}
