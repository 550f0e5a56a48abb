import { readFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { connect, LocalFile } from '@renderhall/mcp-files';
import { mapSources } from '@renderhall/timeline';
import { sharedStack, tempFolder } from '../../../support/index.js';

let stack;
let client;
beforeAll(async () => {
  stack = sharedStack();
  const { url, apiKey } = await stack.newAccount();
  client = await connect({ url, token: apiKey, approve: () => true });
});
afterAll(async () => {
  await client.client.close();
  await stack.stop();
});

export async function run(tool, request) {
  const ids = new Map();
  const args = mapSources(request, (source) =>
    isAbsolute(source) ? (ids.get(source) ?? ids.set(source, `f${ids.size}`).get(source)) : source,
  );
  const files = await Promise.all([...ids].map(([path, id]) => LocalFile.open(path, { id })));
  const result = await client.callTool(tool, { ...args, ...(files.length > 0 && { files }) });
  if (result.isError) throw new Error(result.content[0].text);
  const paths = (await client.saveDownloads(result, tempFolder())).map(({ path }) => path);
  return {
    result,
    job: result.structuredContent,
    path: paths[0],
    paths,
    get texts() {
      return paths.map((path) => readFileSync(path, 'utf8'));
    },
  };
}
export const render = (timeline, outputs?) => run('render', { timeline, outputs });
export const transcode = (source, rest = {}) => run('transcode', { source, ...rest });
