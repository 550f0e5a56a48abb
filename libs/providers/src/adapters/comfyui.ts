import { z } from 'zod';
import { ask, askFor, formOf, type Endpoint } from '../http.js';
import { RequestId, type Adapter, type Handle, type Status } from './adapter.js';

const Uploaded = z.object({ name: z.string() });
const Submitted = z.object({ prompt_id: RequestId });
/** Each item is a list that starts with its number and its id. */
const Items = z.array(z.array(z.unknown()).transform((item) => item[1]));
const Queue = z.object({ queue_running: Items, queue_pending: Items });
const Saved = z.object({ filename: z.string(), subfolder: z.string(), type: z.literal('output') });
const History = z.record(
  z.string(),
  z.object({
    status: z.object({
      status_str: z.string(),
      messages: z.array(z.tuple([z.string(), z.looseObject({})])).default([]),
    }),
    outputs: z.record(z.string(), z.record(z.string(), z.unknown())),
  }),
);

/** A ComfyUI server. A model's input is a whole workflow, in the API format. */
export class ComfyUi implements Adapter {
  readonly name = 'ComfyUI';

  constructor(readonly url: string) {}

  private get server(): Endpoint {
    return { name: this.name, url: this.url };
  }

  async upload(file: File, signal: AbortSignal): Promise<string> {
    return (await askFor(Uploaded, this.server, '/upload/image', { body: formOf({ image: file }), signal })).name;
  }

  async submit(_model: string, prompt: object, signal: AbortSignal): Promise<Handle> {
    return { id: (await askFor(Submitted, this.server, '/prompt', { body: { prompt }, signal })).prompt_id };
  }

  /** The queue is read before the history, so a run that moves from one to the other meanwhile is not missed. */
  async poll({ id = '' }: Handle, signal: AbortSignal): Promise<Status> {
    const state = await this.placeOf(id, signal);
    if (state) return { state };
    const run = (await askFor(History, this.server, `/history/${id}`, { signal }))[id];
    if (!run) return { state: 'lost', reason: 'It no longer knows the request, so it may have been restarted.' };
    if (run.status.status_str !== 'success') {
      const [event = 'error', details] = run.status.messages.at(-1) ?? [];
      return { state: 'failed', reason: z.string().catch(event).parse(details?.['exception_message']) };
    }
    const listed = Object.values(run.outputs).flatMap((node) => Object.values(node).flat());
    const saved = listed.flatMap((item) => Saved.safeParse(item).data ?? []);
    return { state: 'done', urls: saved.map((file) => `${this.url}/view?${new URLSearchParams(file).toString()}`) };
  }

  async cancel({ id = '' }: Handle, signal: AbortSignal): Promise<void> {
    await (await ask(this.server, '/queue', { body: { delete: [id] }, signal })).text();
    // An older server interrupts whatever is running, whichever id it is given.
    if ((await this.placeOf(id, signal)) !== 'running') return;
    await (await ask(this.server, '/interrupt', { body: { prompt_id: id }, signal })).text();
  }

  private async placeOf(id: string, signal: AbortSignal) {
    const queue = await askFor(Queue, this.server, '/queue', { signal });
    return queue.queue_running.includes(id) ? 'running' : queue.queue_pending.includes(id) ? 'queued' : undefined;
  }
}
