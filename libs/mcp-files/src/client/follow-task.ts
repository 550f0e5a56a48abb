import { setTimeout as sleep } from 'node:timers/promises';
import { INTERNAL_ERROR, ProtocolError, SdkHttpError, type CallToolResult } from '@modelcontextprotocol/client';
import type { DetailedTask, Task, TasksClientExtension } from '@modelcontextprotocol/client/ext/tasks';

const OUTAGE_MS = 120_000;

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
  try {
    for (let delayMs = firstDelayMs; ;) {
      await sleep(delayMs, undefined, { signal });
      const task = await poll(tasks, taskId, signal);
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

/** A task outlives a restart of its server, so polling does too. */
async function poll(tasks: TasksClientExtension, taskId: string, signal?: AbortSignal): Promise<DetailedTask> {
  const giveUpAt = Date.now() + OUTAGE_MS;
  for (let delayMs = 250; ; delayMs = Math.min(delayMs * 2, 5000)) {
    try {
      return await tasks.get(taskId, { signal });
    } catch (error) {
      if (isRefusal(error) || Date.now() > giveUpAt) throw error;
      await sleep(delayMs, undefined, { signal });
    }
  }
}

function isRefusal(error: unknown): boolean {
  if (error instanceof SdkHttpError) return error.status < 500 && error.status !== 429;
  return error instanceof ProtocolError && error.code !== INTERNAL_ERROR;
}
