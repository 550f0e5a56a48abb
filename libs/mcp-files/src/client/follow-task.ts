import { setTimeout as sleep } from 'node:timers/promises';
import { ProtocolError, type CallToolResult } from '@modelcontextprotocol/client';
import type { DetailedTask, Task, TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';
import { isTransient, throughOutage } from './outages.js';

/** Also keeps a huge interval from overflowing the timer, which would then fire at once. */
const LONGEST_DELAY_MS = 3600_000;

export type FollowOptions = {
  /** Aborting also asks the server to cancel the task. */
  signal?: AbortSignal;
  /** Sees the task when it is made and at every poll. Store its id, show its `statusMessage`, or answer its inputs. */
  onTask?: (task: Task | DetailedTask) => void | Promise<void>;
};

export class TaskCancelledError extends Error {
  override readonly name = 'TaskCancelledError';
}

/** Polls at the pace that the server asks for, until the task gives its tool result. */
export async function followTask(
  tasks: TasksClientExtension,
  taskId: string,
  { signal, onTask }: FollowOptions,
  firstDelayMs = 0,
): Promise<CallToolResult> {
  // A task outlives a restart of its server, so polling does too, until the client is closed.
  const mayRepeat = (error: Error) => isTransient(error) && tasks.client.transport !== undefined;
  try {
    for (let delayMs = firstDelayMs; ;) {
      await sleep(Math.min(delayMs, LONGEST_DELAY_MS), undefined, { signal });
      const task = await throughOutage(() => tasks.get(taskId, { signal }), mayRepeat, signal);
      await onTask?.(task);
      if (task.status === 'completed') return task.result as CallToolResult;
      if (task.status === 'failed') throw new ProtocolError(task.error.code, task.error.message, task.error.data);
      if (task.status === 'cancelled') throw new TaskCancelledError(`Task ${taskId} was cancelled.`);
      if (task.status === 'input_required' && !onTask) throw new Error(`Task ${taskId} needs input.`);
      delayMs = task.pollIntervalMs ?? 1000;
    }
  } catch (error) {
    if (!signal?.aborted) throw error;
    await tasks.cancel(taskId, { timeout: 5000 }).catch(() => undefined);
    throw signal.reason;
  }
}
