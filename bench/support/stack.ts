import { connect, LocalFile } from '@renderhall/mcp-files';
import { requestFor } from '../../libs/mcp-files/src/testing/raw-rpc.js';
import { buildApps } from '../../scripts/checkout.js';
import { startPrivateStack } from '../../test/support/index.js';
import { startSharedServers, stopShared } from '../../test/support/setup/shared.js';

export type Job = {
  jobId: string;
  outputs: { assetId: string; name: string; size: number; sha256: string; duration?: number }[];
  stats?: { framesEncoded: number; framesCopied: number; framesCached: number };
};

/** A client for one account. */
export async function clientFor({ url, apiKey: token }: { url: string; apiKey: string }) {
  const mcp = await connect({ url, token, approve: () => true, tasks: false });

  /** Waits with `get_job`, which answers the moment that the job ends, where a task is polled. */
  async function run(tool: string, args: Record<string, unknown>) {
    let result = await mcp.callTool(tool, { ...args, waitSeconds: 50 });
    const job = () => result.structuredContent as Job & { finishedAt?: string };
    while (!result.isError && !job().finishedAt)
      result = await mcp.callTool('get_job', { jobId: job().jobId, waitSeconds: 50 });
    if (result.isError) throw new Error(`${tool} failed: ${JSON.stringify(job())}`);
    const save = async (folder: string) =>
      (await mcp.saveDownloads(result, folder, { overwrite: true })).map(({ path }) => path);
    return { ...job(), save };
  }

  /** Uploads files, and gives their asset ids. */
  async function add(...paths: string[]): Promise<string[]> {
    const files = await Promise.all(paths.map((path) => LocalFile.open(path)));
    return (await run('add_media', { files })).outputs.map(({ assetId }) => assetId);
  }

  const env = { RENDERHALL_URL: url, RENDERHALL_API_KEY: token };
  return { url, token, env, mcp, run, add, [Symbol.asyncDispose]: () => mcp.close() };
}
export type Client = Awaited<ReturnType<typeof clientFor>>;

/** A `tasks/get`, for a client that costs the machine less than the SDK's. */
export const pollOf = (taskId: string, token: string) =>
  requestFor('tasks/get', { taskId }, { capabilities: { extensions: { 'io.modelcontextprotocol/tasks': {} } }, token });

type Settings = Record<string, string>;

/** The processes that `npm start` runs, on data that is removed afterwards. A script starts only one. */
export async function startStack(settings: Settings | (() => Promise<Settings>) = {}, workers = 1) {
  buildApps();
  await using held = new AsyncDisposableStack();
  held.defer(stopShared);
  await startSharedServers();
  const given = typeof settings === 'function' ? await settings() : settings;
  const stack = held.use(await startPrivateStack({ settings: given, workers }));
  const client = held.use(await clientFor(stack));
  const running = held.move();
  return {
    ...stack,
    ...client,
    pidOf: (name: string) => stack.process(name).pid!,
    /** For an account with nothing cached, in the bucket or on a worker. */
    newClient: async () => clientFor(await stack.newAccount()),
    [Symbol.asyncDispose]: () => running.disposeAsync(),
  };
}
export type Stack = Awaited<ReturnType<typeof startStack>>;
