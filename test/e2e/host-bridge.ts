import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { join } from 'node:path';
import { packageFolder } from '../../apps/cli/src/package-folder.js';

export const bridgeCommand = (cwd, env, flags = []) => ({
  command: process.execPath,
  args: [join(packageFolder, 'dist/apps/cli/main.js'), 'mcp', ...flags],
  cwd,
  env: { PATH: process.env.PATH, ...env },
});

/** A host on the 1.x SDK, which knows neither Tasks nor files, with the bridge as its server. */
export async function host(cwd, env, { flags = [], answer, args }: any = {}) {
  const client = new Client({ name: 'host', version: '1' }, { capabilities: answer ? { elicitation: {} } : {} });
  if (answer) client.setRequestHandler(ElicitRequestSchema, ({ params }) => answer(params));
  // A line on stdout that is not JSON-RPC lands here.
  const errors = [];
  client.onerror = (error) => errors.push(error);
  await client.connect(new StdioClientTransport({ ...bridgeCommand(cwd, env, flags), ...(args && { args }) }));
  const call = (name, args = {}, options = {}): Promise<any> =>
    client.callTool({ name, arguments: args }, undefined, options);
  return { client, call, errors, [Symbol.asyncDispose]: () => client.close() };
}
