import { Injectable, Logger } from '@nestjs/common';
import { Database, type Step } from '@renderhall/database';
import { FlowProducer, Queue } from 'bullmq';
import { QUEUES } from './stage.js';
import { Valkey } from './valkey.js';

/** The name of a queue entry that is no step: it probes the asset whose id it has. */
export const LONE_PROBE = 'lone-probe';

type Queued = Pick<Step, 'id' | 'queue'>;

/** Puts the steps that Postgres records into BullMQ. A queue entry holds nothing but its step's id. */
@Injectable()
export class Dispatcher {
  private readonly log = new Logger(Dispatcher.name);
  private readonly flows: FlowProducer;
  readonly queues: Queue[];

  constructor(
    private readonly db: Database,
    valkey: Valkey,
  ) {
    // BullMQ would wait for ever for a first connection, and never recover from losing it while it asks for the version.
    const options = { connection: valkey.commands, skipVersionCheck: true, skipWaitingForReady: true };
    this.flows = new FlowProducer(options);
    this.queues = QUEUES.map((name) => new Queue(name, options));
    // Valkey logs connection errors once; BullMQ would throw each one again.
    this.flows.on('error', () => {});
    for (const queue of this.queues) queue.on('error', () => {});
  }

  /** Safe to repeat, and never rejects: the row is the outbox, and the reconciler sends what this could not. */
  async dispatch(jobId: string): Promise<void> {
    try {
      const steps = await this.db.step.findMany({
        where: { jobId, state: { in: ['waiting', 'running'] } },
        select: { id: true, jobId: true, parentId: true, kind: true, queue: true, priority: true, state: true },
      });
      const root = steps.find((step) => step.parentId === null);
      if (!root) return;
      const children = steps.filter((step) => step.parentId === root.id).map(entryFor);
      await this.flows.add(children.length > 0 ? { ...entryFor(root), children } : entryFor(root));
    } catch (err) {
      this.log.warn({ err, jobId }, 'dispatch failed');
    }
  }

  /** For an asset that no job is waiting for. Like `dispatch`, it is safe to repeat and the reconciler backs it up. */
  async probe(assetId: string): Promise<void> {
    const opts = { jobId: assetId, priority: 1, removeOnComplete: true, removeOnFail: true };
    await this.flows
      .add({ name: LONE_PROBE, queueName: 'quick', opts })
      .catch((err: unknown) => this.log.warn({ err, assetId }, 'dispatch failed'));
  }

  async isQueued(step: Queued): Promise<boolean> {
    return (await this.queueOf(step)?.getJobState(step.id)) !== 'unknown';
  }

  async reprioritize(step: Queued, priority: number): Promise<void> {
    const entry = await this.queueOf(step)?.getJob(step.id);
    await entry?.changePriority({ priority });
  }

  private queueOf({ queue }: Queued): Queue | undefined {
    return this.queues.find(({ name }) => name === queue);
  }
}

function entryFor(step: Pick<Step, 'id' | 'jobId' | 'kind' | 'queue' | 'priority' | 'state'>) {
  return {
    name: step.kind,
    queueName: step.queue,
    data: { jobId: step.jobId },
    opts: {
      jobId: step.id,
      // One that had started has had its wait.
      priority: step.state === 'running' ? 1 : step.priority,
      // The step's row counts attempts. This only caps the wait between them: a spent entry is dispatched afresh.
      attempts: 8,
      backoff: { type: 'exponential', delay: 1000 },
      // An ended entry leaves no trace, so an unfinished job whose root is gone is simply dispatched again.
      removeOnComplete: true,
      removeOnFail: true,
      removeDependencyOnFailure: true,
    },
  };
}
