import type { CallToolResult, ServerContext, Tool } from '@modelcontextprotocol/server';
import { findFiles, openHandles, toolForModel, type FilesClient } from '@renderhall/mcp-files';
import { LRUCache } from 'lru-cache';
import { attachSources, pathFrom, unreadable } from '../client/local-sources.js';
import { Call } from './call.js';
import { askConsent } from './consent.js';
import type { Folders } from './folders.js';
import { text } from './results.js';
import type { Saver } from './saver.js';
import { isRenderhall, type Upstream } from './upstream.js';
import { within } from './within.js';
import { toolWithPaths, WAIT_FOR_CALL } from './wording.js';

type Arguments = Record<string, unknown>;

/** The server's tools as a model sees them: paths in, paths out, and no call longer than `waitMs`. */
export class Tools {
  private readonly unfinished = new LRUCache<string, Call>({ max: 1000 });

  constructor(
    private readonly upstream: Upstream,
    private readonly folders: Folders,
    private readonly saver: Saver,
    private readonly waitMs: number,
  ) {}

  async list(): Promise<Tool[]> {
    const { files, tools } = await this.read();
    // Results gain paths, and an unfinished call has none of the tool's fields, so output schemas no longer hold.
    const shown = tools.map(({ outputSchema: _dropped, ...tool }) => toolForModel(tool, 'The path of a local file.'));
    return [...(isRenderhall(files) ? shown.map(toolWithPaths) : shown), WAIT_FOR_CALL];
  }

  async call(name: string, given: Arguments, ctx: ServerContext, canAsk: boolean) {
    if (name === WAIT_FOR_CALL.name) return this.resume(String(given['callId']), ctx);
    const answerAt = Date.now() + this.waitMs;
    const listing = await within(this.waitMs, this.read());
    if (!listing) throw new Error('The server is still starting, so nothing has run. Call again.');
    const { files, tools } = listing;
    const tool = tools.find((each) => each.name === name);
    if (!tool) throw new Error(`There is no tool ${name}.`);

    const args = await this.withFiles(files, tool, given);
    const question = askConsent(findFiles(args), this.folders, { ctx, canAsk, server: this.upstream.name });
    if (question) return question;

    const { waitSeconds } = args;
    const hasWait = isRenderhall(files) && typeof waitSeconds === 'number';
    // The server must answer before we have to.
    if (hasWait) args['waitSeconds'] = Math.min(waitSeconds, (0.9 * this.waitMs) / 1000);
    const call = new Call(files, this.saver, name, args);
    const result = await call.wait(ctx, answerAt - Date.now(), hasWait ? waitSeconds * 1000 : undefined);
    return result ?? this.handBack(call, files);
  }

  private async resume(callId: string, ctx: ServerContext): Promise<CallToolResult> {
    const call = this.unfinished.get(callId);
    if (!call) throw new Error('There is no such callId. The bridge forgets its calls when the host restarts it.');
    return (await call.wait(ctx, this.waitMs)) ?? this.handBack(call, await this.upstream.connect());
  }

  /** Tells the model how to collect a call later. A Renderhall task is a job, which outlives the bridge. */
  private handBack(call: Call, files: FilesClient): CallToolResult {
    this.unfinished.set(call.id, call);
    const [tool, ids] =
      isRenderhall(files) && call.taskId
        ? ['get_job', { jobId: call.taskId, waitSeconds: 45 }]
        : [WAIT_FOR_CALL.name, { callId: call.id }];
    const next = `Do not start it again. Call ${tool} with ${JSON.stringify(ids)} until it ends; its files are saved then.`;
    return {
      content: [text(`Not finished yet: ${call.status}. ${next}`)],
      structuredContent: { ...ids, waitSeconds: undefined, state: 'running', status: call.status, next },
    };
  }

  private withFiles(files: FilesClient, tool: Tool, args: Arguments): Promise<Arguments> {
    const { folders } = this;
    if (isRenderhall(files) && tool.inputSchema.properties?.['files'])
      return attachSources(args, folders.base, folders);
    return openHandles(tool, args, (handle, options) => {
      const path = pathFrom(folders.base, handle);
      return folders.open(path, options).catch(unreadable(handle, path));
    });
  }

  private read() {
    return this.upstream.read(async (files) => ({ files, tools: (await files.client.listTools()).tools }));
  }
}
