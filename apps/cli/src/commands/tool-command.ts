import type { Command } from 'commander';
import { callTool, type CallSettings } from '../client/call-tool.js';
import { describeDryRun, describeJobId } from '../client/describe.js';
import { decimal } from './numbers.js';

export type ToolFlags = { json?: boolean };
export type JobFlags = ToolFlags & {
  label?: string;
  idempotencyKey?: string;
  webhookUrl?: string;
  maxCostUsd?: number;
  detach?: boolean;
  dryRun?: boolean;
};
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
    .option('--webhook-url <url>', 'an https URL that is told when the job ends')
    .option('--detach', 'print the job’s id once it has started, and leave it running');
}

/** For a job that can cost money. */
export function spendingCommand(...parameters: Parameters<typeof toolCommand>): Command {
  return jobCommand(...parameters)
    .option('--max-cost-usd <usd>', 'refuse the job if it would cost more', decimal)
    .option('--dry-run', 'only check the request, and give its length and price');
}

export async function startJob(tool: string, args: object, flags: JobFlags, settings: CallSettings): Promise<void> {
  const { json, detach, dryRun } = flags;
  const { label, idempotencyKey, webhookUrl, maxCostUsd } = { ...args, ...flags };
  const request = { ...args, label, idempotencyKey, webhookUrl, maxCostUsd };
  if (dryRun) await callTool(tool, { ...request, dryRun }, { json, describe: describeDryRun });
  else if (detach)
    await callTool(tool, { ...request, waitSeconds: 0 }, { json, tasks: false, describe: describeJobId });
  else await callTool(tool, request, { json, ...settings });
}
