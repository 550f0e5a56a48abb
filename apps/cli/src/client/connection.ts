import { SdkHttpError, UnauthorizedError } from '@modelcontextprotocol/client';
import { connect, type FilesClient } from '@renderhall/mcp-files';
import { CliError } from '../exit.js';
import { version } from '../package-folder.js';
import { Home } from '../stack/home.js';

const START_ONE = 'Start one with "renderhall up" ("npm start" in a clone), or set RENDERHALL_URL.';

/** Connects to the server that the environment names, or else to the local stack. */
export async function connectToServer(env = process.env): Promise<FilesClient> {
  const local = new Home(env.RENDERHALL_HOME).readAddresses();
  const url = env.RENDERHALL_URL || local?.url;
  if (!url) throw new CliError('noServer', `No Renderhall server is running. ${START_ONE}`);
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new CliError('badInput', 'RENDERHALL_URL must be an MCP address, such as http://127.0.0.1:7420/mcp.');
  }
  // The local stack's key is never sent to another server.
  const isLocal = url.replace('//localhost:', '//127.0.0.1:') === local?.url;
  const token = env.RENDERHALL_API_KEY || (isLocal ? local.apiKey : undefined);
  if (!token) throw new CliError('noServer', `Set RENDERHALL_API_KEY to a key for ${url}.`);

  // Naming a file on the command line or in a timeline is consent to send it.
  const options = { url, token, approve: () => true, clientInfo: { name: 'renderhall', version } };
  return connect(options).catch((cause: unknown) => {
    throw new CliError('noServer', explain(cause, url), { cause });
  });
}

function explain(error: unknown, url: string): string {
  const status = error instanceof SdkHttpError ? error.status : undefined;
  if (status === 401 || error instanceof UnauthorizedError) return `${url} refused the key. Check RENDERHALL_API_KEY.`;
  if (status) return `${url} answered HTTP ${status}. It should be a Renderhall server's address, ending in /mcp.`;
  return `No Renderhall server answers at ${url}. ${START_ONE}`;
}
