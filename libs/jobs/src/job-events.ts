import { EventEmitter } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Valkey } from './valkey.js';

const CHANNEL = 'renderhall:job-ended';

/** Tells every process at once that a job has ended. It is only a hint: listeners read the row, and also poll it. */
@Injectable()
export class JobEvents {
  private readonly local = new EventEmitter().setMaxListeners(0);

  constructor(private readonly valkey: Valkey) {
    const subscriber = valkey.connect(null);
    subscriber.on('message', (_channel: string, jobId: string) => this.local.emit(jobId));
    subscriber.subscribe(CHANNEL).catch(() => {});
  }

  announceEnd(jobId: string): void {
    this.valkey.commands.publish(CHANNEL, jobId).catch(() => {});
  }

  onEnd(jobId: string, listener: () => void): Disposable {
    this.local.on(jobId, listener);
    return { [Symbol.dispose]: () => this.local.off(jobId, listener) };
  }
}
