import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { connect, LocalFile } from '@renderhall/mcp-files';
import getPort from 'get-port';

export type Job = {
  jobId: string;
  outputs: { assetId: string; name: string; size: number; sha256: string; duration?: number }[];
  stats?: { framesEncoded: number; framesCopied: number; framesCached: number };
};

/** The local stack, as `npm start` runs it, in a home that is removed afterwards. */
export async function startStack(settings: Record<string, string> = {}) {
  const home = mkdtempSync(join(tmpdir(), 'renderhall-bench-'));
  const port = await getPort();
  const env = { ...process.env, RENDERHALL_HOME: home, PORT: String(port), ...settings };
  const child = spawn(process.execPath, ['bin/renderhall.js', 'up'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  for await (const line of createInterface(child.stdout)) if (line.includes('MCP address')) break;
  child.stdout.resume();
  const url = `http://127.0.0.1:${port}/mcp`;
  const token = readFileSync(join(home, 'secrets/api-key'), 'utf8').trim();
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

  return {
    home,
    url,
    token,
    env,
    mcp,
    run,
    /** Uploads files, and gives their asset ids. */
    async add(...paths: string[]): Promise<string[]> {
      const files = await Promise.all(paths.map((path) => LocalFile.open(path)));
      return (await run('add_media', { files })).outputs.map(({ assetId }) => assetId);
    },
    pidOf: (name: string) => Number(readFileSync(join(home, 'run', `${name}.pid`), 'utf8')),
    async [Symbol.asyncDispose]() {
      await mcp.close();
      child.kill();
      await once(child, 'close');
      rmSync(home, { recursive: true, force: true });
    },
  };
}
export type Stack = Awaited<ReturnType<typeof startStack>>;
