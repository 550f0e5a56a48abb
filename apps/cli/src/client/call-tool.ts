import type { CallToolResult } from '@modelcontextprotocol/client';
import { TaskCancelledError } from '@renderhall/mcp-files';
import { z } from 'zod';
import { CliError, stopSignal } from '../exit.js';
import { connectToServer } from './connection.js';
import type { Destination } from './destination.js';
import { Progress } from './progress.js';
import { statusListeners } from './status.js';

export type CallSettings = {
  json?: boolean;
  saveTo?: Destination;
  /** The result in lines for a person. Default: the paths that were saved. */
  describe?: (content: unknown) => string[];
};

const Notices = z.looseObject({
  warnings: z.array(z.object({ message: z.string() })).default([]),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
});

/** Codes for which the user, not the server, has something to change. */
const BAD_INPUT = ['INVALID_ARGUMENT', 'LIMIT_EXCEEDED', 'NOT_FOUND', 'MEDIA_UNREADABLE', 'IDEMPOTENCY_CONFLICT'];

/** All that client commands share: connect, upload, follow the task, save, and report. Only the result is on stdout. */
export async function callTool(tool: string, args: Record<string, unknown>, settings: CallSettings): Promise<void> {
  const { json, saveTo, describe } = settings;
  const { result, paths } = await exchange(tool, args, saveTo);
  const content = result.structuredContent ?? {};
  const { warnings, error } = Notices.parse(content);

  for (const { message } of warnings) console.error(`Warning: ${message}`);
  if (json) console.log(JSON.stringify({ ...content, ...(saveTo && { paths }) }, null, 2));
  if (result.isError) {
    const blame = error && BAD_INPUT.includes(error.code) ? 'badInput' : 'failed';
    throw new CliError(blame, error?.message ?? `${tool} failed.`);
  }
  if (!json) for (const line of describe?.(content) ?? paths) console.log(line);
}

async function exchange(tool: string, args: Record<string, unknown>, saveTo?: Destination) {
  const client = await connectToServer();
  const signal = stopSignal();
  using progress = new Progress();
  const options = { signal, ...statusListeners((status) => progress.show(status)) };
  try {
    saveTo?.prepare();
    const result: CallToolResult = await client.callTool(tool, args, options);
    return { result, paths: (await saveTo?.save(client, result, options)) ?? [] };
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof TaskCancelledError ? new CliError('failed', 'The job was cancelled on the server.') : error;
  } finally {
    await client.close();
  }
}
