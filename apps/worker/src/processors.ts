import { Injectable, Logger, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { HOLD_MS, LONE_PROBE, QUEUES, StepRunner, Valkey, type QueueName } from '@renderhall/jobs';
import { Renderer } from '@renderhall/render';
import { DelayedError, Worker, type Job } from 'bullmq';

/** A dead worker's steps go to another within its hold and two of these checks. */
const STALL_CHECK_MS = 2500;
/** These steps only wait on the network. */
const PROVIDER_SLOTS = 16;

/** Takes steps from each queue for as long as the process lives. */
@Injectable()
export class Processors implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly log = new Logger(Processors.name);
  private readonly shutdown = new AbortController();
  private workers: Worker[] = [];
  private isDraining = false;

  constructor(
    private readonly config: Config,
    private readonly valkey: Valkey,
    private readonly runner: StepRunner,
    private readonly renderer: Renderer,
  ) {}

  onApplicationBootstrap(): void {
    const { concurrency } = this.config.worker;
    const slots: Record<QueueName, number> = {
      encode: concurrency,
      quick: concurrency * 2,
      import: concurrency * 2,
      provider: PROVIDER_SLOTS,
    };
    this.workers = QUEUES.map((queue) =>
      new Worker(queue, (entry, token) => this.process(entry, token), {
        connection: this.valkey.connect(null),
        concurrency: slots[queue],
        lockDuration: HOLD_MS,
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

  /** A draining worker finishes the steps that it has, and takes no more. */
  async setDraining(isDraining: boolean): Promise<void> {
    if (isDraining === this.isDraining || this.workers.length === 0) return;
    this.isDraining = isDraining;
    await Promise.all(this.workers.map((worker) => (isDraining ? worker.pause(true) : worker.resume())));
    this.log.log(isDraining ? 'draining' : 'taking steps again');
  }

  private async process(entry: Job, token?: string): Promise<void> {
    const againAt = await this.run(entry);
    if (!againAt) return;
    // `moveToWait` wakes no idle worker for an entry that has a priority.
    await entry.moveToDelayed(againAt.getTime(), token);
    throw new DelayedError();
  }

  private async run({ id = '', name }: Job): Promise<Date | void> {
    // A paused BullMQ worker still takes the entry that it was already waiting for.
    if (this.isDraining) return new Date();
    const { signal } = this.shutdown;
    return name === LONE_PROBE ? this.renderer.probe(id, signal) : this.runner.run(id, this.renderer.handle, signal);
  }
}
