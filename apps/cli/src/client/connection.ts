import { SdkHttpError, UnauthorizedError } from '@modelcontextprotocol/client';
import { connect, type FilesClient } from '@renderhall/mcp-files';
import { CliError } from '../exit.js';
import { version } from '../package-folder.js';
import { Home } from '../stack/home.js';
import { reasonIn } from './refusals.js';

type Server = { url: string; token?: string; allowedOrigins?: string[] };

const START_ONE = 'Start one with "renderhall up" ("npm start" in a clone), or set RENDERHALL_URL.';

/** Connects to the server that the environment names, or else to the local stack. */
export async function connectToServer(env = process.env, { tasks }: { tasks?: boolean } = {}): Promise<FilesClient> {
  const server = findServer(env);
  // Naming a file to a command is consent to send it. The bridge asks before it calls.
  return connect({ ...server, tasks, approve: () => true, clientInfo: { name: 'renderhall', version } }).catch(
    (cause: unknown) => {
      throw new CliError('noServer', explain(cause, server), { cause });
    },
  );
}

export function findServer(env = process.env): Server {
  const local = new Home(env.RENDERHALL_HOME).readAddresses();
  const url = env.RENDERHALL_URL || local?.url;
  if (!url) throw new CliError('noServer', `No Renderhall server is running. ${START_ONE}`);
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new CliError('badInput', 'RENDERHALL_URL must be an MCP address, such as http://127.0.0.1:7420/mcp.');
  }
  // The local stack's key is never sent to another server.
  const isLocal = url.replace('//localhost:', '//127.0.0.1:') === local?.url;
  const token = env.RENDERHALL_API_KEY || (isLocal ? local.apiKey : undefined);

  const allowedOrigins = env.RENDERHALL_STORAGE_ORIGINS?.split(/[\s,]+/).filter(Boolean);
  if (allowedOrigins?.some((origin) => !/^https?:\/\//.test(origin) || !URL.canParse(origin))) {
    throw new CliError('badInput', 'RENDERHALL_STORAGE_ORIGINS must list origins, such as https://s3.example.com.');
  }
  return { url, token, allowedOrigins };
}

function explain(error: unknown, { url, token }: Server): string {
  const status = error instanceof SdkHttpError ? error.status : undefined;
  const isRefusal = status === 401 || error instanceof UnauthorizedError;
  if (!token && (isRefusal || status)) return `Set RENDERHALL_API_KEY to a key for ${url}.`;
  if (isRefusal) return `${url} refused the key. Check RENDERHALL_API_KEY.`;
  const reason = reasonIn(error);
  if (reason && status !== 404) return `${url} answered: ${reason}`;
  if (status) return `${url} answered HTTP ${status}. It should be a Renderhall server's address, ending in /mcp.`;
  return `No Renderhall server answers at ${url}. ${START_ONE}`;
}
