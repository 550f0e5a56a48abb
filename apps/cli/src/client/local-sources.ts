import { LocalFile, type LocalFileOptions } from '@renderhall/mcp-files';
import { columnsIn, fill, mapSources, rowsOfCsv, Variants, type Row, type SourceUse } from '@renderhall/timeline';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, resolve } from 'node:path';
import { decode } from 'whatwg-encoding';
import { z } from 'zod';
import { CliError } from '../exit.js';

export type Open = (path: string, options: LocalFileOptions) => Promise<LocalFile>;

export const WEB_ADDRESS = /^https?:\/\//;
const ASSET_ID = /^ast_\w+$/;
const FONT_FILE = /\.(ttf|otf|ttc|woff2?)$/i;
const Listed = z.object({ files: z.array(z.string()).default([]) });

export const isLocal = (source: string) => !ASSET_ID.test(source) && !WEB_ADDRESS.test(source);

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
  const isPath = (source: string, { mayBeFamily }: SourceUse) =>
    isLocal(source) && !names.has(source) && (!mayBeFamily || FONT_FILE.test(source));
  const templates = new Map<string, SourceUse>();
  const mapped = mapSources(request, (source, use) => {
    if ('variants' in request && columnsIn(source).length > 0) templates.set(source, use);
    return isPath(source, use) && !templates.has(source) ? attach(source, use.path) : source;
  });

  const files = [];
  for (const [path, { id, field }] of found) {
    files.push(await open(path, { id }).catch(unreadable(field, path)));
  }
  // The server fills a source in from each row, so a file that a row names goes under that very spelling.
  const ids = new Set(found.values().map(({ id }) => id));
  for (const row of templates.size > 0
    ? await localRows(request, folder, [...templates.keys()].flatMap(columnsIn))
    : []) {
    for (const [template, use] of templates) {
      const id = fill(template, row);
      if (!id || ids.has(id) || !isPath(id, use)) continue;
      ids.add(id);
      const path = pathFrom(folder, id);
      try {
        files.push(await open(path, { id }));
      } catch (error) {
        // A file that is missing fails only its own row.
        const fault = error as NodeJS.ErrnoException;
        if (fault.code !== 'ENOENT') unreadable(use.path, path)(fault);
      }
    }
  }
  return { ...mapped, ...(files.length > 0 && { files }) };
}

/** The rows of a request's variants. A CSV that is only on the server, or that the server will refuse, has none. */
async function localRows(request: object, folder: string, columns: string[]): Promise<Row[]> {
  const { variants = [] } = z.object({ variants: Variants }).safeParse(request).data ?? {};
  if (typeof variants !== 'string') return variants;
  return readFile(pathFrom(folder, variants))
    .then((bytes) => rowsOfCsv(variants, decode(bytes, 'UTF-8'), columns))
    .catch(() => []);
}

export const unreadable = (field: string, path: string) => (error: NodeJS.ErrnoException) => {
  if (error instanceof CliError) throw error;
  const { code } = error;
  const problem = code === 'ENOENT' ? 'does not exist' : `is not a readable file${code ? ` (${code})` : ''}`;
  throw new CliError('badInput', `${field} is ${path}, which ${problem}.`);
};
