import { CLIENT_CAPABILITIES_META_KEY, INTERNAL_ERROR, INVALID_PARAMS } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { FileCallError, TransferError } from '../client/errors.js';
import { invalidState } from '../server/errors.js';
import { FILES_EXTENSION, filesSettings } from '../wire/settings.js';
import { swapDownloads, swapUploads, type Hop } from './swap-targets.js';

const Members = z.record(z.string(), z.unknown());
const Result = z.looseObject({ _meta: Members.optional() });
type Result = z.infer<typeof Result>;

export const Message = z.looseObject({
  id: z.union([z.string(), z.number()]).nullish(),
  method: z.string().optional(),
  params: Result.optional(),
  result: Result.optional(),
  error: z.looseObject({ code: z.number(), message: z.string() }).optional(),
});
export type Message = z.infer<typeof Message>;

/** One request on its way upstream, and the messages that come back for it. */
export class Exchange {
  isAnswered: boolean;
  private uploadsAsked = false;

  constructor(
    private readonly request: Message,
    private readonly hop: Hop,
  ) {
    this.isAnswered = request.id === undefined || request.method === undefined;
  }

  /** The request as upstream should see it, or nothing if its state is not one that we gave this caller. */
  async outbound(): Promise<Message | undefined> {
    const { params, ...request } = structuredClone(this.request);
    keepKnownSettings(params?._meta?.[CLIENT_CAPABILITIES_META_KEY]);
    keepKnownSettings(params?.['capabilities']);
    const sealed = params?.['requestState'];
    if (sealed === undefined) return { ...request, params };

    const opened = typeof sealed === 'string' ? await this.hop.tickets.open('state', sealed) : undefined;
    this.uploadsAsked = opened?.uploadsAsked ?? false;
    return opened && { ...request, params: { ...params, requestState: opened.state } };
  }

  async inbound(message: Message): Promise<Message> {
    const { method, params, result, error } = message;
    if (method === 'notifications/tasks' && params) return { ...message, params: await this.task(params) };
    if (method) return message;
    this.isAnswered = true;
    if (error?.code === INVALID_PARAMS && this.uploadsAsked) return this.unanswered(error.message);
    return result ? { ...message, result: await this.result(result) } : message;
  }

  refusedState(): Message {
    return this.answer({ error: { code: INVALID_PARAMS, message: invalidState().message } });
  }

  /** Once bytes have been relayed, the tool may have run whatever became of its answer. */
  unanswered(reason: string): Message {
    if (this.uploadsAsked) return this.answer({ result: failure(new FileCallError('unknown', reason).message) });
    return this.answer({ error: { code: INTERNAL_ERROR, message: reason } });
  }

  private answer(outcome: Pick<Message, 'result' | 'error'>): Message {
    return { jsonrpc: '2.0', id: this.request.id, ...outcome };
  }

  private async result(result: Result): Promise<Result> {
    keepKnownSettings(result['capabilities']);
    const isUploadRequest = result['resultType'] === 'upload_required';
    const state = result['requestState'];
    if (typeof state === 'string') {
      const uploadsAsked = this.uploadsAsked || isUploadRequest;
      result['requestState'] = await this.hop.tickets.seal('state', { state, uploadsAsked });
    }
    if (!isUploadRequest) return this.downloads(await this.task(result));

    try {
      if (this.uploadsAsked) throw new TransferError('The server asked for the files a second time.');
      return await this.downloads({
        ...result,
        uploads: await swapUploads(result, this.request.params?.['arguments'], this.hop),
      });
    } catch (error) {
      return failure(new FileCallError('not-run', error).message);
    }
  }

  private async task(task: Result): Promise<Result> {
    const result = Result.safeParse(task['result']).data;
    return result ? { ...task, result: await this.downloads(result) } : task;
  }

  private downloads(result: Result): Promise<Result> {
    return swapDownloads(result, this.hop).catch((error: Error) => {
      return failure(`The tool ran, but the gateway cannot relay its files. ${error.message}`);
    });
  }
}

function failure(text: string): Result {
  return { resultType: 'complete', isError: true, content: [{ type: 'text', text }] };
}

/** Neither side may be promised a setting, or a revision, that the relay between them would not honour. */
function keepKnownSettings(capabilities: unknown): void {
  const extensions = (capabilities as { extensions?: unknown } | null | undefined)?.extensions;
  if (typeof extensions !== 'object' || extensions === null || !(FILES_EXTENSION in extensions)) return;
  extensions[FILES_EXTENSION] = filesSettings(capabilities);
}
