import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { OrphanSweeper, Retention, UploadSweeper } from '@renderhall/assets';
import { Promoter, Reconciler } from '@renderhall/jobs';
import { Generations, Scratch, WorkCache } from '@renderhall/render';
import { ObjectStore } from '@renderhall/storage';
import { Webhooks } from '@renderhall/webhooks';
import { Presence } from './presence.js';

/** Longer than any upload's target lives, so that only abandoned ones are aborted. */
const STALE_UPLOAD_MS = 3 * 24 * 3600_000;

/** Upkeep that is safe for every worker to do. It runs on timers, not BullMQ's schedules, which a flush would lose. */
@Injectable()
export class Sweeps implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly log = new Logger(Sweeps.name);
  private readonly shutdown = new AbortController();

  constructor(
    private readonly presence: Presence,
    private readonly reconciler: Reconciler,
    private readonly promoter: Promoter,
    private readonly generations: Generations,
    private readonly scratch: Scratch,
    private readonly cache: WorkCache,
    private readonly uploads: UploadSweeper,
    private readonly objects: ObjectStore,
    private readonly orphans: OrphanSweeper,
    private readonly retention: Retention,
    private readonly webhooks: Webhooks,
  ) {}

  onApplicationBootstrap(): void {
    void this.every(5, 'heartbeat', () => this.scratch.touch());
    void this.every(1, 'presence', () => this.presence.report());
    void this.every(0.5, 'webhooks', () => this.webhooks.sendDue(this.shutdown.signal));
    void this.every(2, 'reconcile', () => this.reconciler.reconcile());
    void this.every(2, 'promote', () => this.promoter.promote());
    void this.every(1, 'generations', () => this.generations.cancelAbandoned());
    void this.every(10, 'probes', () => this.reconciler.probeOrphans());
    void this.every(60, 'uploads', () => this.uploads.sweep());
    void this.every(10, 'scratch', () => this.scratch.sweep());
    void this.every(300, 'cache', () => this.cache.evict());
    void this.every(300, 'retention', () => this.retention.sweep());
    void this.every(300, 'orphans', () => this.orphans.sweepIfDue());
    void this.every(3600, 'multipart', () => this.objects.abortStaleUploads(new Date(Date.now() - STALE_UPLOAD_MS)));
  }

  onModuleDestroy(): void {
    this.shutdown.abort();
  }

  private async every(seconds: number, sweep: string, run: () => Promise<unknown>): Promise<void> {
    const { signal } = this.shutdown;
    do await run().catch((err: unknown) => signal.aborted || this.log.warn({ err, sweep }, 'sweep failed'));
    while (await sleep(seconds * 1000, true, { signal }).catch(() => false));
  }
}
