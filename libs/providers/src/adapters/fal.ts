import { z } from 'zod';
import { ask, askFor, Refused, Unanswered, type Endpoint } from '../http.js';
import { urlsIn, type Adapter, type Handle, type Status } from './adapter.js';

const Address = z.url({ protocol: /^https?$/, normalize: true });
const Submitted = z.object({ status_url: Address, response_url: Address, cancel_url: Address });
const Polled = z.object({ status: z.enum(['IN_QUEUE', 'IN_PROGRESS', 'COMPLETED']), error: z.string().nullish() });

/** fal's queue. Its own client would send a failed submit again, so that is used only to upload. */
export class Fal implements Adapter {
  readonly name = 'fal';
  private readonly queue: Endpoint;

  constructor(
    private readonly key: string,
    readonly url: string,
    private readonly restUrl: string,
  ) {
    this.queue = { name: this.name, url, headers: { authorization: `Key ${key}` } };
  }

  async upload(file: File, signal: AbortSignal): Promise<string> {
    const { createFalClient, ApiError } = await import('@fal-ai/client');
    const { storage } = createFalClient({
      credentials: this.key,
      // The client has no setting for its address.
      fetch: (address, init) =>
        fetch((address as string).replace(/^https:\/\/rest\.fal\.ai/, this.restUrl), { ...init, signal }),
    });
    // Anyone with its address can read an upload, so it is kept for no longer than a queue could need it.
    return storage.upload(file, { lifecycle: { expiresIn: '1d' } }).catch((error: unknown) => {
      const status = error instanceof ApiError ? error.status : 500;
      if (status >= 500 || status === 429) throw new Unanswered('fal did not take a reference file.', false, error);
      throw new Refused(`fal refused a reference file (HTTP ${status}).`, status);
    });
  }

  async submit(model: string, input: object, signal: AbortSignal): Promise<Handle> {
    const urls = await askFor(Submitted, this.queue, `/${model}`, { body: input, signal });
    // Only the paths are kept, so that the key goes to the configured address whatever the answer said.
    const pathOf = (url: string) =>
      url.startsWith(`${this.url}/`) ? url.slice(this.url.length) : new URL(url).pathname;
    return { status: pathOf(urls.status_url), result: pathOf(urls.response_url), cancel: pathOf(urls.cancel_url) };
  }

  async poll({ status: statusPath = '', result = '' }: Handle, signal: AbortSignal): Promise<Status> {
    const { status, error } = await askFor(Polled, this.queue, statusPath, { signal });
    if (status !== 'COMPLETED') return { state: status === 'IN_QUEUE' ? 'queued' : 'running' };
    try {
      return { state: 'done', urls: urlsIn(await askFor(z.unknown(), this.queue, result, { signal })) };
    } catch (fault) {
      // There is no failed state: the call for the result answers with the model's error.
      if (fault instanceof Refused && [400, 422].includes(fault.status))
        return { state: 'failed', reason: fault.message };
      if (error) return { state: 'failed', reason: error };
      throw fault;
    }
  }

  async cancel({ cancel = '' }: Handle, signal: AbortSignal): Promise<void> {
    await (await ask(this.queue, cancel, { method: 'PUT', signal })).text();
  }
}
