import { LocalFile, type LocalFileOptions } from '@renderhall/mcp-files';
import { columnsIn, mapSources, type SourceUse } from '@renderhall/timeline';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { z } from 'zod';
import { CliError } from '../exit.js';
import { rowSources } from './row-sources.js';

/** How files are opened, and which may be read before the user has been asked. */
export type Access = {
  open(path: string, options: LocalFileOptions): Promise<LocalFile>;
  allows(realPath: string): boolean;
};
const ANY_FILE: Access = { open: (path, options) => LocalFile.open(path, options), allows: () => true };

export const WEB_ADDRESS = /^https?:\/\//i;
const ASSET_ID = /^ast_\w+$/;
const FONT_FILE = /\.(ttf|otf|ttc|woff2?)$/i;
const MAX_ID_LENGTH = 128;
const Listed = z.object({ files: z.array(z.string()).default([]) });

export const isLocal = (source: string) => !ASSET_ID.test(source) && !WEB_ADDRESS.test(source);

/** No shell has seen a path in a timeline or from a model, so `~` is expanded here. */
export const pathFrom = (folder: string, path: string) => resolve(folder, path.replace(/^~(?=\/|$)/, homedir));

/** Opens a request's `files`, and adds to them each source that is a path from `folder`. A file named twice is sent once. */
export async function attachSources(
  request: Record<string, unknown>,
  folder: string,
  access = ANY_FILE,
): Promise<Record<string, unknown>> {
  const found = new Map<string, { id: string; field: string }>();
  function attach(spelling: string, field: string): string {
    const path = pathFrom(folder, spelling);
    // The server's messages quote the id, so it is the user's own spelling where that is short enough.
    const id = spelling.length <= MAX_ID_LENGTH ? spelling : `file-${found.size + 1}`;
    if (!found.has(path)) found.set(path, { id, field });
    return found.get(path)!.id;
  }

  const listed = Listed.safeParse(request).data?.files;
  if (!listed) throw new CliError('badInput', 'files must be a list of paths.');
  listed.forEach((path, index) => attach(path, `files[${index}]`));
  const names = new Set(listed.map((path) => basename(path)));
  const isPath = (source: string, { mayBeFamily }: SourceUse) =>
    isLocal(source) && !names.has(source) && (!mayBeFamily || FONT_FILE.test(source));
  const templates = new Map<string, SourceUse>();
  const mapped = mapSources(request, (source, use) => {
    if ('variants' in request && columnsIn(source).length > 0) templates.set(source, use);
    return isPath(source, use) && !templates.has(source) ? attach(source, use.path) : source;
  });

  const files = new Map<string, LocalFile>();
  for (const [path, { id, field }] of found)
    files.set(id, await access.open(path, { id }).catch(unreadable(field, path)));

  if (templates.size > 0) {
    const { variants } = mapped;
    const csv = [...files].find(([id, { name }]) => id === variants || name === variants)?.[1];
    // Its cells would show in the paths that errors quote.
    if (csv && !access.allows(csv.path)) {
      throw new CliError(
        'badInput',
        `Not read: the rows of ${csv.path} name files, so it must be in an allowed folder.`,
      );
    }
    // The server fills a source in from each row, so a file that a row names goes under that very spelling.
    for (const [spelling, use] of await rowSources(templates, variants, csv)) {
      if (!spelling || files.has(spelling) || !isPath(spelling, use)) continue;
      const path = pathFrom(folder, spelling);
      const called = spelling.length <= MAX_ID_LENGTH ? { id: spelling } : { id: `row-${files.size}`, name: spelling };
      const file = await access.open(path, called).catch((error: NodeJS.ErrnoException) => {
        // A file that is missing fails only its own row.
        if (error.code !== 'ENOENT') unreadable(use.path, path)(error);
      });
      if (file) files.set(spelling, file);
    }
  }
  return { ...mapped, ...(files.size > 0 && { files: [...files.values()] }) };
}

export const unreadable = (field: string, path: string) => (error: NodeJS.ErrnoException) => {
  if (error instanceof CliError) throw error;
  const { code } = error;
  const problem = code === 'ENOENT' ? 'does not exist' : `is not a readable file${code ? ` (${code})` : ''}`;
  throw new CliError('badInput', `${field} is ${path}, which ${problem}.`);
};
