import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { LocalFile } from '@renderhall/mcp-files';
import { mapSources } from '@renderhall/timeline';
import { connectTo, sharedStack } from '../../../support/index.js';

// An account of the spec's own on the shared stack, whose requests name their sources by absolute path.

let stack;
let client;
beforeAll(async () => {
  stack = sharedStack();
  client = await connectTo(await stack.newAccount());
});
afterAll(async () => {
  await client.close();
  await stack.stop();
});

export async function run(tool, request) {
  const ids = new Map();
  const idOf = (path) => ids.get(path) ?? ids.set(path, `file-${ids.size}`).get(path);
  const args = mapSources(request, (source) => (isAbsolute(source) ? idOf(source) : source));
  const files = await Promise.all([...ids].map(([path, id]) => LocalFile.open(path, { id })));
  const outcome = await client.run(tool, { ...args, ...(files.length > 0 && { files }) });
  return {
    ...outcome,
    path: outcome.paths[0],
    get texts() {
      return outcome.paths.map((path) => readFileSync(path, 'utf8'));
    },
  };
}

export const render = (timeline, outputs?) => run('render', { timeline, outputs });
export const transcode = (source, rest = {}) => run('transcode', { source, ...rest });
