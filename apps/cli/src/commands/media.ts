import type { Command } from 'commander';
import { callTool } from '../client/call-tool.js';
import { describeAssets, describeFields, describeLink, describeOutputs, stateOf } from '../client/describe.js';
import { Destination } from '../client/destination.js';
import { attachSources, WEB_ADDRESS } from '../client/local-sources.js';
import { wholeNumber } from './numbers.js';
import { addSaveFlags, type SaveFlags } from './output-flags.js';
import { jobCommand, listCommand, startJob, toolCommand } from './tool-command.js';
import type { JobFlags, PageFlags, ToolFlags } from './tool-command.js';

export function addMediaCommands(program: Command): void {
  jobCommand(program, 'add_media', 'store files on the server, and print their asset ids')
    .argument('<sources...>', 'paths and URLs')
    .action(async (sources: string[], flags: JobFlags) => {
      const urls = sources.filter((source) => WEB_ADDRESS.test(source));
      const files = sources.filter((source) => !WEB_ADDRESS.test(source));
      await startJob('add_media', await attachSources({ files, urls }, '.'), flags, { describe: describeOutputs });
    });

  toolCommand(program, 'create_upload', 'get links that someone else can send one file to')
    .argument('[name]', 'the file’s name')
    .option('--size <bytes>', 'its exact size', wholeNumber('a whole number of bytes'))
    .action(async (name: string | undefined, { json, size }: ToolFlags & { size?: number }) => {
      await callTool('create_upload', { name, size }, { json, describe: describeFields });
    });

  toolCommand(program, 'get_media', 'show an asset, with its text if it has any')
    .argument('<assetId>')
    .option('--wait', 'wait until it is uploaded and probed')
    .option('--cursor <cursor>', 'the page of text after the one that gave this')
    .action(async (assetId: string, { json, wait, cursor }: PageFlags & { wait?: boolean }) => {
      const repeatWhile = (asset: unknown) => Boolean(wait) && ['uploading', 'probing'].includes(stateOf(asset));
      const args = { assetId, cursor, waitSeconds: wait ? 45 : 0 };
      await callTool('get_media', args, { json, repeatWhile, describe: describeFields });
    });

  addSaveFlags(toolCommand(program, 'download_media', 'save an asset'))
    .argument('<assetId>')
    .option('--link', 'print a link to it instead')
    .action(async (assetId: string, { json, link, output, force }: ToolFlags & SaveFlags & { link?: boolean }) => {
      const settings = link ? { describe: describeLink } : { saveTo: new Destination(output, force) };
      await callTool('download_media', { assetId, link }, { json, ...settings });
    });

  listCommand(program, 'list_media', 'list assets, newest first')
    .argument('[query]', 'text in the name')
    .action(async (query: string | undefined, { json, cursor }: PageFlags) => {
      await callTool('list_media', { query, cursor }, { json, describe: describeAssets });
    });

  toolCommand(program, 'delete_media', 'delete an asset for good')
    .argument('<assetId>')
    .action(async (assetId: string, { json }: ToolFlags) => {
      await callTool('delete_media', { assetId }, { json, describe: () => [`Deleted ${assetId}.`] });
    });
}
