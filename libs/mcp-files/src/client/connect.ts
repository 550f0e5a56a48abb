import { Client, type Implementation } from '@modelcontextprotocol/client';
import { FilesClient, type FilesClientOptions } from './files-client.js';

export type ConnectOptions = FilesClientOptions & {
  /** The MCP address. */
  url: string | URL;
  /** Sent as a bearer token. */
  token?: string;
  clientInfo?: Implementation;
  /** Whether to declare the Tasks extension. Default true. */
  tasks?: boolean;
};

/** The usual set-up: the SDK's client over HTTP, with files and Tasks. */
export async function connect(options: ConnectOptions): Promise<FilesClient> {
  const { url, token, clientInfo = { name: 'mcp-files', version: '0.1.0' }, tasks = true } = options;
  const files = new FilesClient(options);
  const client = new Client(clientInfo, {
    versionNegotiation: { mode: 'auto' },
    extensions: tasks ? [files, files.tasks] : [files],
  });
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  await client.connect(files.transport(url, { requestInit: { headers } }));
  return files;
}
