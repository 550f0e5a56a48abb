import { SdkHttpError, type CallToolResult } from '@modelcontextprotocol/client';
import { TaskCancelledError } from '@renderhall/mcp-files';
import { z } from 'zod';
import { CliError, stopSignal } from '../exit.js';
import { connectToServer } from './connection.js';
import { dollars } from './describe.js';
import type { Destination } from './destination.js';
import { Progress } from './progress.js';
import { messageOf } from './refusals.js';
import { statusListeners } from './status.js';

export type CallSettings = {
  json?: boolean;
  saveTo?: Destination;
  /** Without Tasks, a tool answers with its job as it stands. */
  tasks?: boolean;
  /** Calls again while this is true of the result. */
  repeatWhile?: (content: unknown) => boolean;
  /** The result in lines for a person. The paths that were saved follow them. */
  describe?: (content: unknown) => string[];
};

const Notices = z.looseObject({
  warnings: z.array(z.object({ message: z.string() })).default([]),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  costUsd: z.number().optional(),
  nextCursor: z.string().optional(),
});

/** Codes for which the user, not the server, has something to change. */
const BAD_INPUT = [
  'INVALID_ARGUMENT',
  'LIMIT_EXCEEDED',
  'NOT_FOUND',
  'MEDIA_UNREADABLE',
  'IDEMPOTENCY_CONFLICT',
  'URL_REFUSED',
  'ASSET_IN_USE',
  'OVER_BUDGET',
];

/** All that client commands share: connect, upload, follow the task, save, and report. Only the result is on stdout. */
export async function callTool(tool: string, args: Record<string, unknown>, settings: CallSettings) {
  const { json, saveTo, describe } = settings;
  const { result, paths } = await exchange(tool, args, settings);
  const content = result.structuredContent ?? {};
  const { warnings, error, costUsd, nextCursor } = Notices.parse(content);

  for (const { message } of warnings) console.error(`Warning: ${message}`);
  if (costUsd && saveTo) console.error(`Cost: ${dollars(costUsd)}`);
  if (json) console.log(JSON.stringify({ ...content, ...(saveTo && { paths }) }, null, 2));
  if (result.isError || error) {
    const blame = error && BAD_INPUT.includes(error.code) ? 'badInput' : 'failed';
    throw new CliError(blame, error?.message ?? `${tool} failed.`);
  }
  if (!json) for (const line of [...(describe?.(content) ?? []), ...paths]) console.log(line);
  if (!json && nextCursor) console.error(`There is more: add --cursor ${nextCursor}`);
  return content;
}

async function exchange(tool: string, args: Record<string, unknown>, { saveTo, tasks, repeatWhile }: CallSettings) {
  const client = await connectToServer(process.env, { tasks });
  const signal = stopSignal();
  using progress = new Progress();
  const options = { signal, ...statusListeners((status) => progress.show(status)) };
  try {
    saveTo?.prepare();
    let result: CallToolResult;
    do result = await client.callTool(tool, args, options);
    while (!result.isError && repeatWhile?.(result.structuredContent));
    return { result, paths: (await saveTo?.save(client, result, options)) ?? [] };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof TaskCancelledError) throw new CliError('failed', 'The job was cancelled on the server.');
    if (!(error instanceof SdkHttpError)) throw error;
    throw new CliError([400, 413].includes(error.status) ? 'badInput' : 'failed', messageOf(error));
  } finally {
    await client.close();
  }
}
