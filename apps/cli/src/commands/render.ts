import type { Command } from 'commander';
import { dirname, parse, resolve } from 'node:path';
import { z } from 'zod';
import { Destination } from '../client/destination.js';
import { readJsonFile } from '../client/json-file.js';
import { attachSources, isLocal } from '../client/local-sources.js';
import { CliError } from '../exit.js';
import { addOutputFlags, applyOutputFlags, type OutputFlags } from './output-flags.js';
import { spendingCommand, startJob, type JobFlags } from './tool-command.js';

// The server judges the rest, so that this command also works with a newer one.
const Request = z.looseObject({ timeline: z.looseObject({}), outputs: z.array(z.looseObject({})).default([{}]) });

export function addRender(program: Command): void {
  addOutputFlags(spendingCommand(program, 'render', 'render a timeline, and save the files'))
    .argument('<timeline.json>', 'a timeline, or {timeline, outputs}; its sources are paths from its folder')
    .option('--variants <rows.csv>', 'render it once for each row, filling its {{columns}}')
    .action(render);
}

async function render(path: string, flags: OutputFlags & JobFlags & { variants?: string }): Promise<void> {
  const saveTo = new Destination(flags.output, flags.force);
  const request = await readRequest(path);
  if (flags.variants) request['variants'] = isLocal(flags.variants) ? resolve(flags.variants) : flags.variants;
  if (request['variants'] && saveTo.file) throw new CliError('badInput', 'With variants, --output must be a folder.');
  const outputs = applyOutputFlags(request.outputs, flags, saveTo.file);
  const named = outputs.length === 1 ? [{ name: parse(path).name, ...outputs[0] }] : outputs;
  const args = await attachSources({ ...request, outputs: named }, dirname(path));
  await startJob('render', args, flags, { saveTo });
}

async function readRequest(path: string) {
  const content = await readJsonFile(path);
  const isWrapped = content instanceof Object && 'timeline' in content;
  const request = Request.safeParse(isWrapped ? content : { timeline: content }).data;
  if (request) return request;
  throw new CliError('badInput', `${path} must hold {"scenes": […]}, or {"timeline": {…}, "outputs": [{…}]}.`);
}
