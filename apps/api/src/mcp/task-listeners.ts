import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { MissingRequiredClientCapabilityError, SUBSCRIPTION_ID_META_KEY } from '@modelcontextprotocol/server';
import { CLIENT_CAPABILITIES_META_KEY, ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import { hasEnded, JobEvents } from '@renderhall/jobs';
import { z } from 'zod';
import { Shutdown } from '../http/shutdown.js';
import { describeProgress } from '../jobs/job-view.js';
import { JobTasks } from './tasks.js';

const TASKS = 'io.modelcontextprotocol/tasks';
const MAX_TASKS = 1000;
const POLL_MS = 1000;
const KEEP_ALIVE_POLLS = 15;

const Listen = z.object({
  id: z.union([z.string(), z.number()]),
  params: z.object({
    notifications: z.object({ taskIds: z.unknown().refine((ids) => ids !== undefined) }),
    _meta: z.looseObject({}),
  }),
});
const Declared = z.object({ extensions: z.object({ [TASKS]: z.object({}) }) });
const TaskIds = z.array(z.string()).max(MAX_TASKS);

const event = (message: object) => `event: message\ndata: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;

/** Pushes `notifications/tasks`, which the SDK does not. It reads the jobs' rows, so it works on any replica. */
@Injectable()
export class TaskListeners {
  constructor(
    private readonly events: JobEvents,
    private readonly tasks: JobTasks,
    private readonly shutdown: Shutdown,
  ) {}

  /** The SDK answers first, so that it makes every check. If it let in a filter with `taskIds`, our stream replaces its. */
  async takeOver(response: Response, message: unknown, accountId: string, hungUp: AbortSignal): Promise<Response> {
    const listen = Listen.safeParse(message).data;
    if (!listen || response.headers.get('content-type') !== 'text/event-stream') return response;
    await response.body?.cancel();

    const { id, params } = listen;
    const refuse = ({ code, message, data }: ProtocolError) =>
      Response.json({ jsonrpc: '2.0', id, error: { code, message, data } }, { status: 400 });
    if (!Declared.safeParse(params._meta[CLIENT_CAPABILITIES_META_KEY]).success) {
      return refuse(
        new MissingRequiredClientCapabilityError({ requiredCapabilities: { extensions: { [TASKS]: {} } } }),
      );
    }
    const taskIds = TaskIds.safeParse(params.notifications.taskIds).data;
    if (!taskIds) {
      return refuse(new ProtocolError(ProtocolErrorCode.InvalidParams, `taskIds is up to ${MAX_TASKS} strings.`));
    }

    const frames = this.frames(id, accountId, taskIds, AbortSignal.any([hungUp, this.shutdown.signal]));
    return new Response(ReadableStream.from(frames).pipeThrough(new TextEncoderStream()), response);
  }

  /** Each task as it stands, then each change, and the closing result once all have ended. */
  private async *frames(id: string | number, accountId: string, asked: string[], signal: AbortSignal) {
    const _meta = { [SUBSCRIPTION_ID_META_KEY]: id };
    let jobs = await this.read(accountId, [...new Set(asked)]);
    const taskIds = jobs.map((job) => job.id);
    yield event({ method: 'notifications/subscriptions/acknowledged', params: { notifications: { taskIds }, _meta } });

    const told = new Map<string, string>();
    let ended = new AbortController();
    using subscriptions = new DisposableStack();
    for (const taskId of taskIds) subscriptions.use(this.events.onEnd(taskId, () => ended.abort()));

    for (let polls = 1; !signal.aborted; polls++) {
      for (const job of jobs) {
        const status = describeProgress(job);
        if (told.get(job.id) === status) continue;
        const task = await this.tasks.get(job.id, { principal: accountId });
        if (task) yield event({ method: 'notifications/tasks', params: { ...task, _meta } });
        told.set(job.id, task?.statusMessage ?? status);
      }
      const open = jobs.filter((job) => !hasEnded(job)).map((job) => job.id);
      if (open.length === 0) break;
      if (polls % KEEP_ALIVE_POLLS === 0) yield ': keep-alive\n\n';
      await sleep(POLL_MS, undefined, { signal: AbortSignal.any([signal, ended.signal]) }).catch(() => {});
      ended = new AbortController();
      jobs = await this.read(accountId, open);
    }
    yield event({ id, result: { resultType: 'complete', _meta } });
  }

  private async read(principal: string, ids: string[]) {
    const jobs = await Promise.all(ids.map((id) => this.tasks.find(id, { principal })));
    return jobs.filter((job) => job !== null);
  }
}
