import type {
  CallToolResult,
  ServerContext,
  ServerExtension,
  ServerExtensionContext,
  Tool,
} from '@modelcontextprotocol/server';
import { needsUpload } from '../wire/file-input.js';
import { replaceFileSchemas, type Schema } from '../wire/marked-schema.js';
import { FILES_EXTENSION } from '../wire/settings.js';
import type { UploadTarget } from '../wire/targets.js';
import { declaredFiles, requireDeclared } from './declarations.js';
import type { FileArgument } from './file-argument.js';
import { checkBytes, checkClaims, decodeInline, type Measured } from './file-checks.js';
import { Rounds, type RecordState, type Round } from './rounds.js';
import type { UploadStore } from './upload-store.js';

export type FilesExtensionOptions<Stored extends Measured> = {
  store: UploadStore<Stored>;
  /** Signs request states: at least 32 bytes, the same on every instance. */
  secret: string | Uint8Array;
  /** Who is calling. States and uploads are bound to it. */
  principal: (ctx: ServerContext) => string;
  maxInlineBytes?: number;
  /** How long states and staged bytes last. Transfers must start in the first half. Default: two hours. */
  ttlSeconds?: number;
};

/** A file whose bytes have passed every check. They are in memory if they came inline, else in the store. */
export type ReceivedFile<Stored> = { file: FileArgument; content: Stored | (Measured & { bytes: Buffer }) };

export type Received<Stored> = {
  files: ReceivedFile<Stored>[];
  /**
   * For a tool that must not run twice: call it before acting. `record` stores the id until it expires, best in the
   * transaction that acts, and says whether it was the first to. If it was not, the call ends with -32602.
   */
  consume: (record: RecordState) => Promise<void>;
};

/** The server side of the files extension. One instance serves any number of servers and requests. */
export class FilesExtension<Stored extends Measured> implements ServerExtension {
  readonly id = FILES_EXTENSION;
  private readonly rounds: Rounds;

  constructor(private readonly options: FilesExtensionOptions<Stored>) {
    this.rounds = new Rounds({ ...options, ttlSeconds: options.ttlSeconds ?? 7200 });
  }

  setup(extension: ServerExtensionContext): void {
    extension.capability({ upload: {}, maxInlineBytes: this.options.maxInlineBytes ?? 0 });
    extension.use('tools/call', (request, ctx, next) => this.rounds.around(request, ctx, next));
    extension.use('tools/list', async (request, ctx, next) => {
      const list = await next(request, ctx);
      return declaredFiles(ctx) ? list : { ...list, tools: withoutFileArguments(list['tools'] as Tool[]) };
    });
  }

  /** The checks that need no bytes, for a call that will not go on to `receive`. */
  check(files: FileArgument[]): void {
    checkClaims(files, this.options.maxInlineBytes ?? 0);
  }

  /**
   * Runs `tool` once all the files are here and checked. Until then it answers with an upload request, and the
   * client's retry runs the handler again from the top. So refuse what you can before calling this.
   */
  async receive(
    ctx: ServerContext,
    files: FileArgument[],
    tool: (received: Received<Stored>) => CallToolResult | Promise<CallToolResult>,
  ): Promise<CallToolResult> {
    const round = this.rounds.of(ctx);
    const principal = this.options.principal(ctx);

    this.check(files);
    const inline = new Map<FileArgument, Measured & { bytes: Buffer }>();
    for (const file of files) if (!needsUpload(file)) inline.set(file, await decodeInline(file));

    if (inline.size < files.length && !round.state.uploads) {
      requireDeclared(ctx, 'upload');
      return this.requestUploads(files.filter(needsUpload), principal, round);
    }

    const uploadIds = new Map(round.state.uploads);
    const confirm = async (file: FileArgument) => {
      const uploadId = uploadIds.get(file.id);
      return checkBytes(file, uploadId ? await this.options.store.find(uploadId, principal) : undefined);
    };
    return tool({
      files: await Promise.all(
        files.map(async (file) => ({ file, content: inline.get(file) ?? (await confirm(file)) })),
      ),
      consume: (record) => round.consume(record),
    });
  }

  private async requestUploads(files: FileArgument[], principal: string, round: Round): Promise<CallToolResult> {
    const { expiresAtMs } = round.state;
    const lastStart = new Date((Date.now() + expiresAtMs) / 2).toISOString();
    const { store } = this.options;
    const staged = [];
    for (const file of files) staged.push({ file, ...(await store.stage(file, principal, new Date(expiresAtMs))) });
    await store.reserve?.(staged, principal);

    const uploads = staged.map(({ file, target }): UploadTarget => ({
      expiresAt: lastStart,
      ...target,
      fileId: file.id,
    }));
    const requestState = await round.nextState({ uploads: staged.map(({ file, uploadId }) => [file.id, uploadId]) });
    // The SDK refuses a tool result that has no content. The middleware takes it off again.
    return { resultType: 'upload_required', uploads, requestState, content: [] };
  }
}

/** For a client that cannot fill a file argument: optional ones go, and so do tools that cannot run without one. */
function withoutFileArguments(tools: Tool[]): Tool[] {
  return tools.flatMap((tool) => {
    const inputSchema = replaceFileSchemas(tool.inputSchema as Schema, () => undefined);
    return inputSchema ? [{ ...tool, inputSchema: inputSchema as Tool['inputSchema'] }] : [];
  });
}
