import type { CallToolResult, ServerContext } from '@modelcontextprotocol/server';
import type { FilesClient } from '@renderhall/mcp-files';
import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { statusListeners } from '../client/status.js';
import { failure } from './results.js';
import type { Saver } from './saver.js';
import { within } from './within.js';

const DAY_MS = 86_400_000;

/** One tool call, from its uploads to its saved files. It runs on when the host's request has to be answered. */
export class Call {
  readonly id = `call_${randomUUID()}`;
  status = 'Working';
  taskId?: string;
  private readonly events = new EventEmitter<{ status: [] }>();
  private readonly taskStarted = Promise.withResolvers<void>();
  private readonly stop = new AbortController();
  private readonly result: Promise<CallToolResult>;

  constructor(files: FilesClient, saver: Saver, tool: string, args: Record<string, unknown>) {
    const listeners = statusListeners((status) => {
      if (status === this.status) return;
      this.status = status;
      this.events.emit('status');
    });
    this.result = files
      .callTool(tool, args, {
        ...listeners,
        signal: this.stop.signal,
        timeoutMs: DAY_MS,
        onTask: (task) => {
          this.taskId = task.taskId;
          this.taskStarted.resolve();
          if (task.status === 'input_required') throw new Error('The task needs input, which the bridge cannot give.');
          listeners.onTask(task);
        },
      })
      .then((result) => saver.save(files, result, listeners))
      .catch(failure);
  }

  /** The result, if it comes within `ms`, and within `taskMs` of the task's start. Meanwhile the host gets progress. */
  async wait({ mcpReq }: ServerContext, ms: number, taskMs = ms): Promise<CallToolResult | undefined> {
    const progressToken = mcpReq._meta?.progressToken;
    let progress = 0;
    const notify = () => {
      if (progressToken === undefined) return;
      // Uploading, working and downloading each count from 0%, so only the number of notes keeps rising.
      const params = { progressToken, progress: ++progress, message: this.status };
      mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
    };
    // A host's time limit arrives as a cancel too, so one stops an upload but never a task.
    const cancel = () => this.taskId === undefined && this.stop.abort(new Error('Cancelled.'));

    this.events.on('status', notify);
    mcpReq.signal.addEventListener('abort', cancel);
    if (mcpReq.signal.aborted) cancel();
    try {
      const afterTask = this.taskStarted.promise.then(() => within(taskMs, this.result));
      return await within(ms, Promise.race([this.result, afterTask]));
    } finally {
      this.events.off('status', notify);
      mcpReq.signal.removeEventListener('abort', cancel);
    }
  }
}
