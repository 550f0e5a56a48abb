import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { LONE_PROBE, QUEUES, StepRunner, Valkey } from '@renderhall/jobs';
import { Renderer } from '@renderhall/render';
import { WaitingError, Worker, type Job } from 'bullmq';

/** A dead worker's steps go to another within the lock's life and two checks. A live one renews at half of it. */
const LOCK_MS = 10_000;
const STALL_CHECK_MS = 2500;

/** Takes steps from each queue for as long as the process lives. */
@Injectable()
export class Processors implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly log = new Logger(Processors.name);
  private readonly shutdown = new AbortController();
  private workers: Worker[] = [];

  constructor(
    private readonly config: Config,
    private readonly valkey: Valkey,
    private readonly runner: StepRunner,
    private readonly renderer: Renderer,
  ) {}

  onApplicationBootstrap(): void {
    const { concurrency } = this.config.worker;
    this.workers = QUEUES.map((queue) =>
      new Worker(queue, (entry, token) => this.process(entry, token), {
        connection: this.valkey.connect(null),
        concurrency: queue === 'encode' ? concurrency : concurrency * 2,
        lockDuration: LOCK_MS,
        stalledInterval: STALL_CHECK_MS,
        // The step's row counts the deaths, and ends the job well before this.
        maxStalledCount: 10,
      }).on('error', (err) => this.log.warn({ err, queue }, 'queue error')),
    );
    this.log.log({ concurrency }, 'worker ready');
  }

  async onModuleDestroy(): Promise<void> {
    const closed = this.workers.map((worker) => worker.close());
    this.shutdown.abort();
    await Promise.all(closed);
  }

  private async process(entry: Job, token?: string): Promise<void> {
    if (entry.name === LONE_PROBE) return this.renderer.probe(entry.id ?? '', this.shutdown.signal);
    if ((await this.runner.run(entry.id ?? '', this.renderer.handle, this.shutdown.signal)) === 'settled') return;
    await entry.moveToWait(token);
    throw new WaitingError();
  }
}
