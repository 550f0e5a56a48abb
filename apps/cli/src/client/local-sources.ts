import { LocalFile } from '@renderhall/mcp-files';
import { mapSources } from '@renderhall/timeline';
import { resolve } from 'node:path';
import { CliError } from '../exit.js';

const KNOWN_TO_SERVER = /^(ast_\w+$|https?:\/\/)/;
const FONT_FILE = /\.(ttf|otf|ttc|woff2?)$/i;

/** Adds to a request, as its `files`, each source that is a path from `folder`. A file named twice is sent once. */
export async function attachSources(request: object, folder: string): Promise<Record<string, unknown>> {
  const found = new Map<string, { id: string; field: string }>();
  const mapped = mapSources(request, (source, { path: field, mayBeFamily }) => {
    if (KNOWN_TO_SERVER.test(source) || (mayBeFamily && !FONT_FILE.test(source))) return source;
    const path = resolve(folder, source);
    // The server's messages quote the id, so it is the user's own spelling where that is short enough.
    if (!found.has(path)) found.set(path, { id: source.length <= 100 ? source : `file-${found.size + 1}`, field });
    return found.get(path)!.id;
  });

  const files = [];
  for (const [path, { id, field }] of found) {
    const file = await LocalFile.open(path, { id }).catch(({ code }: NodeJS.ErrnoException) => {
      const problem = code === 'ENOENT' ? 'does not exist' : `is not a readable file${code ? ` (${code})` : ''}`;
      throw new CliError('badInput', `${field} is ${path}, which ${problem}.`);
    });
    files.push(file);
  }
  return { ...mapped, ...(files.length > 0 && { files }) };
}
