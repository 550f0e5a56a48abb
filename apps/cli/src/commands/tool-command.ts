import type { Command } from 'commander';
import { callTool, type CallSettings } from '../client/call-tool.js';
import { describeDryRun, describeJobId } from '../client/describe.js';

export type ToolFlags = { json?: boolean };
export type JobFlags = ToolFlags & { label?: string; idempotencyKey?: string; detach?: boolean; dryRun?: boolean };
export type PageFlags = ToolFlags & { cursor?: string };

/** A command is named as its tool is, with dashes. */
export function toolCommand(program: Command, tool: string, description: string): Command {
  return program
    .command(tool.replaceAll('_', '-'))
    .description(description)
    .option('--json', 'print the result as JSON');
}

export function listCommand(...parameters: Parameters<typeof toolCommand>): Command {
  return toolCommand(...parameters).option('--cursor <cursor>', 'the page after the one that gave this');
}

export function jobCommand(...parameters: Parameters<typeof toolCommand>): Command {
  return toolCommand(...parameters)
    .option('--label <text>', 'a note to find the job by')
    .option('--idempotency-key <key>', 'the same key and request give the first job again')
    .option('--detach', 'print the job’s id once it has started, and leave it running');
}

export async function startJob(tool: string, args: object, flags: JobFlags, settings: CallSettings): Promise<void> {
  const { json, detach, dryRun } = flags;
  const { label, idempotencyKey } = { ...args, ...flags };
  const request = { ...args, label, idempotencyKey };
  if (dryRun) await callTool(tool, { ...request, dryRun }, { json, describe: describeDryRun });
  else if (detach)
    await callTool(tool, { ...request, waitSeconds: 0 }, { json, tasks: false, describe: describeJobId });
  else await callTool(tool, request, { json, ...settings });
}
