import type {
  CallToolResult,
  Client,
  ClientExtension,
  ClientExtensionContext,
  Progress,
  StreamableHTTPClientTransportOptions,
  Transport,
} from '@modelcontextprotocol/client';
import { TasksClientExtension, type Task } from '@modelcontextprotocol/client/ext/tasks';
import { z } from 'zod';
import { FILES_EXTENSION, filesSettings } from '../wire/settings.js';
import type { Target } from '../wire/targets.js';
import { attachFiles, findFiles } from './attach-files.js';
import { listedDownloads, saveFiles, type SavedFile, type SaveOptions } from './download.js';
import { FileCallError } from './errors.js';
import { followTask, type FollowOptions } from './follow-task.js';
import type { TransferOptions } from './http.js';
import type { LocalFile } from './local-file.js';
import { throughOutage, wasNotProcessed } from './outages.js';
import { resolveTarget, type TargetPolicy } from './resolve-target.js';
import { FilesTransport } from './transport.js';
import { uploadFiles } from './upload.js';

export type FilesClientOptions = TargetPolicy & {
  /** Asked before each call that has files: may they go to this server, and to the storage that it picks? */
  approve: (request: { tool: string; files: LocalFile[]; server?: string }) => boolean | Promise<boolean>;
  /** What to declare. Default: both directions. */
  declare?: { upload?: Record<string, never>; download?: Record<string, never> };
};
export type CallOptions = TransferOptions &
  FollowOptions & {
    /** For each request, not for transfers or the task. Default: the SDK's 60 s. */
    timeoutMs?: number;
    /** Sees the progress notifications of a tool that answers without a task. */
    onNote?: (note: Progress) => void;
  };

const Answer = z.looseObject({ resultType: z.string().optional() });

/** The client side of the files extension. Install it with `tasks`, and over HTTP connect with its `transport`. */
export class FilesClient implements ClientExtension {
  readonly id = FILES_EXTENSION;
  readonly tasks = new TasksClientExtension();
  /** The SDK client that this is installed on, for everything other than calls with files. */
  client!: Client;
  private http?: FilesTransport;

  constructor(private readonly options: FilesClientOptions) {}

  setup(ctx: ClientExtensionContext): void {
    this.client = ctx.client;
    ctx.capability(this.options.declare ?? { upload: {}, download: {} });
    ctx.acceptResultType('tools/call', 'upload_required');
  }

  /** The SDK's HTTP transport, set up so that `path` and `include` targets work. */
  transport(url: string | URL, options?: StreamableHTTPClientTransportOptions): Transport {
    return (this.http = new FilesTransport(new URL(url), options));
  }

  /** Takes arguments that may hold LocalFiles all the way to the tool's result: uploads, retry, task. */
  async callTool(name: string, args: Record<string, unknown> = {}, options: CallOptions = {}): Promise<CallToolResult> {
    const fail = (outcome: FileCallError['outcome']) => (cause: unknown) => {
      throw new FileCallError(outcome, cause);
    };
    const call = (params: Record<string, unknown>) =>
      this.client.request({ method: 'tools/call', params }, Answer, {
        signal: options.signal,
        timeout: options.timeoutMs,
        onprogress: options.onNote,
      });

    const attached = await this.attach(name, args, options.signal).catch(fail('not-run'));
    let answer = await call({ name, arguments: attached.args });

    if (answer.resultType === 'upload_required') {
      const requestState = await uploadFiles(answer, attached.outOfBand, this.resolve, options).catch(fail('not-run'));
      const retry = () => call({ name, arguments: attached.args, requestState });
      answer = await throughOutage(retry, wasNotProcessed, options.signal).catch(fail('unknown'));
      if (answer.resultType === 'upload_required') fail('not-run')('The server asked for the files a second time.');
    }
    if (answer.resultType !== 'task') return answer as CallToolResult;

    const task = answer as Task;
    await options.onTask?.(task);
    return followTask(this.tasks, task.taskId, options, task.status === 'working' ? task.pollIntervalMs : 0);
  }

  /** Picks up a task by its id, such as one stored before a restart. */
  followTask(taskId: string, options: FollowOptions = {}): Promise<CallToolResult> {
    return followTask(this.tasks, taskId, options);
  }

  /** Saves every download that a result lists. A file appears under its name only once it has passed its checks. */
  async saveDownloads(result: CallToolResult, folder: string, options: SaveOptions = {}): Promise<SavedFile[]> {
    return saveFiles(listedDownloads(result), folder, this.resolve, options);
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private readonly resolve = (target: Target) => resolveTarget(target, this.http?.endpoint, this.options);

  private async attach(tool: string, args: Record<string, unknown>, signal?: AbortSignal) {
    const files = findFiles(args);
    if (files.length > 0 && !(await this.options.approve({ tool, files, server: this.http?.endpoint?.url.origin }))) {
      throw new Error('Sending the files was not approved.');
    }
    return attachFiles(args, filesSettings(this.client.getServerCapabilities()), signal);
  }
}
