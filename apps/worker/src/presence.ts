import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Workers } from '@renderhall/jobs';
import { Scratch } from '@renderhall/render';
import { Processors } from './processors.js';

/** Shows this worker to the operator, and drains it when told to. */
@Injectable()
export class Presence implements BeforeApplicationShutdown {
  constructor(
    private readonly config: Config,
    private readonly workers: Workers,
    private readonly scratch: Scratch,
    private readonly processors: Processors,
  ) {}

  async report(): Promise<void> {
    const { cores, concurrency: slots } = this.config.worker;
    await this.processors.setDraining(await this.workers.report({ cores, slots, ...(await this.scratch.space()) }));
  }

  /** If Postgres is down, the worker drops off the list by its silence. */
  async beforeApplicationShutdown(): Promise<void> {
    await this.workers.leave().catch(() => {});
  }
}
