import type { CallToolResult } from '@modelcontextprotocol/client';
import { connect, LocalFile, type CallOptions, type ConnectOptions } from '@renderhall/mcp-files';
import { tempFolder } from './folders.js';

type Arguments = { files?: (string | LocalFile)[]; [name: string]: unknown };

/** The official SDK's client, with Tasks and files, as a stack's first account or one from `newAccount`. */
export async function connectTo(to: { url: string; apiKey: string }, options: Partial<ConnectOptions> = {}) {
  const mcp = await connect({ url: to.url, token: to.apiKey, approve: () => true, ...options });

  /** Calls a tool with local paths as its `files`, follows its task, and saves its downloads in a new folder. */
  async function call(tool: string, args: Arguments = {}, callOptions: CallOptions = {}) {
    const open = async (file: string | LocalFile) => (typeof file === 'string' ? LocalFile.open(file) : file);
    const files = args.files && (await Promise.all(args.files.map(open)));
    const result: CallToolResult = await mcp.callTool(tool, { ...args, files }, callOptions);
    const saved = await mcp.saveDownloads(result, tempFolder('downloads'));
    return { result, job: result.structuredContent as any, paths: saved.map(({ path }) => path) };
  }

  /** Like `call`, but a refusal or a failed job is thrown. */
  async function run(...parameters: Parameters<typeof call>) {
    const outcome = await call(...parameters);
    if (outcome.result.isError) throw new Error(`${parameters[0]} failed: ${JSON.stringify(outcome.job)}`);
    return outcome;
  }

  const close = () => mcp.close();
  return { mcp, call, run, close, [Symbol.asyncDispose]: close };
}
export type TestClient = Awaited<ReturnType<typeof connectTo>>;
