import { LocalFile, type LocalFileOptions } from '@renderhall/mcp-files';
import { mapSources } from '@renderhall/timeline';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { CliError } from '../exit.js';

export type Open = (path: string, options: LocalFileOptions) => Promise<LocalFile>;

export const WEB_ADDRESS = /^https?:\/\//;
const ASSET_ID = /^ast_\w+$/;
const FONT_FILE = /\.(ttf|otf|ttc|woff2?)$/i;
const Listed = z.object({ files: z.array(z.string()).default([]) });

/** No shell has seen a path in a timeline or from a model, so `~` is expanded here. */
export const pathFrom = (folder: string, path: string) => resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

/** Opens a request's `files`, and adds to them each source that is a path from `folder`. A file named twice is sent once. */
export async function attachSources(
  request: object,
  folder: string,
  open: Open = (path, options) => LocalFile.open(path, options),
): Promise<Record<string, unknown>> {
  const found = new Map<string, { id: string; field: string }>();
  function attach(spelling: string, field: string): string {
    const path = pathFrom(folder, spelling);
    // The server's messages quote the id, so it is the user's own spelling where that is short enough.
    if (!found.has(path)) found.set(path, { id: spelling.length <= 100 ? spelling : `file-${found.size + 1}`, field });
    return found.get(path)!.id;
  }

  const listed = Listed.safeParse(request).data?.files;
  if (!listed) throw new CliError('badInput', 'files must be a list of paths.');
  listed.forEach((path, index) => attach(path, `files[${index}]`));
  const names = new Set(listed.map((path) => basename(path)));
  const mapped = mapSources(request, (source, { path: field, mayBeFamily }) => {
    const isKnownToServer = ASSET_ID.test(source) || WEB_ADDRESS.test(source) || names.has(source);
    return isKnownToServer || (mayBeFamily && !FONT_FILE.test(source)) ? source : attach(source, field);
  });

  const files = [];
  for (const [path, { id, field }] of found) {
    files.push(await open(path, { id }).catch(unreadable(field, path)));
  }
  return { ...mapped, ...(files.length > 0 && { files }) };
}

export const unreadable = (field: string, path: string) => (error: NodeJS.ErrnoException) => {
  if (error instanceof CliError) throw error;
  const { code } = error;
  const problem = code === 'ENOENT' ? 'does not exist' : `is not a readable file${code ? ` (${code})` : ''}`;
  throw new CliError('badInput', `${field} is ${path}, which ${problem}.`);
};
