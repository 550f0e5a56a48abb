import { acceptedContent, inputRequired, type ServerContext } from '@modelcontextprotocol/server';
import type { LocalFile } from '@renderhall/mcp-files';
import { createHash } from 'node:crypto';
import type { Folders } from './folders.js';

type Asker = { ctx: ServerContext; canAsk: boolean; server: string };

/** The question to put to the user before these files are sent, if there is one. Throws if they may not be. */
export function askConsent(files: LocalFile[], folders: Folders, { ctx, canAsk, server }: Asker) {
  const paths = files.map(({ path }) => path).filter((path) => !folders.allows(path));
  if (paths.length === 0) return undefined;
  if (!canAsk) throw folders.refusal(paths);

  // The answer counts only for the paths that were shown, even if a link has been moved since.
  const key = createHash('sha256').update(JSON.stringify(paths)).digest('hex');
  const { inputResponses } = ctx.mcpReq;
  if (acceptedContent(inputResponses, key)?.['send'] === true) return undefined;
  if (inputResponses?.[key]) throw new Error(`The user chose not to send ${paths.join(', ')}.`);

  const listing = paths.map((path) => JSON.stringify(path)).join('\n');
  const question = inputRequired.elicit({
    message: `These files are hidden or outside the allowed folders. Send them to ${server} and its storage?\n${listing}`,
    requestedSchema: {
      type: 'object',
      properties: { send: { type: 'boolean', title: 'Send them this once' } },
      required: ['send'],
    },
  });
  return inputRequired({ inputRequests: { [key]: question } });
}
