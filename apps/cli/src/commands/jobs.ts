import type { Command } from 'commander';
import { callTool } from '../client/call-tool.js';
import { describeFields, describeJobs, stateOf } from '../client/describe.js';
import { Destination } from '../client/destination.js';
import { CliError } from '../exit.js';
import { addSaveFlags, type SaveFlags } from './output-flags.js';
import { listCommand, toolCommand, type PageFlags, type ToolFlags } from './tool-command.js';

type GetFlags = ToolFlags & SaveFlags & { wait?: boolean; request?: boolean };

export function addJobCommands(program: Command): void {
  addSaveFlags(
    toolCommand(program, 'get_job', 'show a job, or collect its files'),
    'wait for it, and save its files here',
  )
    .argument('<jobId>')
    .option('--wait', 'wait until it ends; Ctrl-C leaves it running')
    .option('--request', 'add its arguments, ready to edit and send again')
    .action(getJob);

  listCommand(program, 'list_jobs', 'list jobs, newest first')
    .argument('[query]', 'text in the label or in an output’s name')
    .option('--state <state>', 'queued, running, succeeded, failed or cancelled')
    .action(async (query: string | undefined, { json, state, cursor }: PageFlags & { state?: string }) => {
      await callTool('list_jobs', { query, state, cursor }, { json, describe: describeJobs });
    });

  toolCommand(program, 'cancel_job', 'stop a job for good')
    .argument('<jobId>')
    .action(async (jobId: string, { json }: ToolFlags) => {
      await callTool('cancel_job', { jobId }, { json, describe: describeFields });
    });
}

async function getJob(
  jobId: string,
  { json, output, force, request, wait = Boolean(output) }: GetFlags,
): Promise<void> {
  const args = { jobId, includeRequest: request, waitSeconds: wait ? 45 : 0 };
  const repeatWhile = (job: unknown) => wait && ['queued', 'running'].includes(stateOf(job));
  const settings = output ? { saveTo: new Destination(output, force) } : { describe: describeFields };
  const job = await callTool('get_job', args, { json, repeatWhile, ...settings });
  if (wait && stateOf(job) === 'cancelled') throw new CliError('failed', 'The job was cancelled.');
}
