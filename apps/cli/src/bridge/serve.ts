import {
  CLIENT_CAPABILITIES_META_KEY,
  isInputRequiredResult,
  McpServer,
  type ClientCapabilities,
} from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { once } from 'node:events';
import { messageOf } from '../client/refusals.js';
import { stopSignal } from '../exit.js';
import { version } from '../package-folder.js';
import { Folders } from './folders.js';
import { failure, text } from './results.js';
import { Saver } from './saver.js';
import { Tools } from './tools.js';
import { Upstream } from './upstream.js';
import { within } from './within.js';
import { bridgeInstructions } from './wording.js';

type Settings = { allow?: string[]; output?: string; waitMs: number };

/** How long the host's first request waits for the server. Some hosts allow 10 s for everything up to the tool list. */
const HANDSHAKE_MS = 1500;
/** More than the server takes in a call, so that it is the one to say so. The SDK hangs up on a longer line. */
const MAX_LINE_BYTES = 20 * 1024 * 1024;

/** Serves one host on stdio until it hangs up. Tasks are left running. */
export async function serveBridge(settings: Settings): Promise<never> {
  const folders = new Folders(settings);
  const upstream = new Upstream();
  const saver = new Saver(folders.output);
  const tools = new Tools(upstream, folders, saver, settings.waitMs);
  const connecting = upstream.connect().catch((error: unknown) => console.error(messageOf(error)));

  async function createServer() {
    const early = await within(HANDSHAKE_MS, connecting);
    const instructions = [bridgeInstructions(folders), early?.client.getInstructions()].filter(Boolean).join('\n\n');
    const mcp = new McpServer({ name: 'renderhall-bridge', title: 'Renderhall', version }, { instructions });
    passTools(mcp, tools, upstream, settings.waitMs, Boolean(early));
    passResources(mcp, upstream);
    return mcp;
  }
  const transport = new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_LINE_BYTES });
  serveStdio(createServer, { transport, onerror: (error) => console.error(messageOf(error)) });

  const closed = new Promise<void>((resolve) => (transport.onclose = resolve));
  await Promise.race([closed, once(stopSignal(), 'abort')]);
  await saver[Symbol.asyncDispose]();
  process.exit();
}

function passTools({ server }: McpServer, tools: Tools, upstream: Upstream, waitMs: number, instructed: boolean) {
  server.registerCapabilities({ tools: { listChanged: true } });

  server.setRequestHandler('tools/list', async () => {
    const listing = tools.list();
    const inTime = await within(waitMs, listing);
    if (!inTime) listing.then(() => server.sendToolListChanged()).catch(() => {});
    return { tools: inTime ?? [] };
  });

  server.setRequestHandler('tools/call', async ({ params }, ctx) => {
    const envelope: Record<string, unknown> | undefined = ctx.mcpReq.envelope;
    const declared = (envelope?.[CLIENT_CAPABILITIES_META_KEY] ?? server.getClientCapabilities()) as ClientCapabilities;
    const canAsk = Boolean(declared?.elicitation && (declared.elicitation.form || !declared.elicitation.url));
    try {
      const result = await tools.call(params.name, params.arguments ?? {}, ctx, canAsk);
      if (instructed || isInputRequiredResult(result)) return result;
      // The server was still starting at the handshake, so its instructions come with its first result.
      instructed = true;
      const late = (await upstream.connect()).client.getInstructions();
      return late ? { ...result, content: [...result.content, text(late)] } : result;
    } catch (error) {
      return failure(error);
    }
  });
}

/** The SDK's client gathers every page of a list, and gives an empty one for a server that has no resources. */
function passResources({ server }: McpServer, upstream: Upstream) {
  server.registerCapabilities({ resources: {} });
  server.setRequestHandler('resources/list', () => upstream.read(({ client }) => client.listResources()));
  server.setRequestHandler('resources/templates/list', () =>
    upstream.read(({ client }) => client.listResourceTemplates()),
  );
  server.setRequestHandler('resources/read', ({ params: { uri } }) =>
    upstream.read(({ client }) => client.readResource({ uri })),
  );
}
