import { z } from 'zod';
import { ask, askFor, formOf, type Endpoint } from '../http.js';
import { RequestId, urlsIn, type Adapter, type Handle, type Status } from './adapter.js';

const Uploaded = z.object({ urls: z.object({ get: z.url() }) });
const Submitted = z.object({ id: RequestId });
const Prediction = z.object({
  status: z.enum(['starting', 'processing', 'succeeded', 'failed', 'canceled', 'aborted']),
  output: z.unknown().optional(),
  error: z.unknown().optional(),
  data_removed: z.boolean().nullish(),
});

export class Replicate implements Adapter {
  readonly name = 'Replicate';
  private readonly api: Endpoint;

  constructor(
    token: string,
    readonly url: string,
  ) {
    this.api = { name: this.name, url, headers: { authorization: `Bearer ${token}` } };
  }

  async upload(file: File, signal: AbortSignal): Promise<string> {
    return (await askFor(Uploaded, this.api, '/files', { body: formOf({ content: file }), signal })).urls.get;
  }

  /** `model` is `owner/name`, or `owner/name:version`. */
  submit(model: string, input: object, signal: AbortSignal): Promise<Handle> {
    const [name, version] = model.split(':');
    const path = version ? '/predictions' : `/models/${name}/predictions`;
    return askFor(Submitted, this.api, path, { body: { version, input }, signal });
  }

  async poll({ id }: Handle, signal: AbortSignal): Promise<Status> {
    const { status, output, error, data_removed } = await askFor(Prediction, this.api, `/predictions/${id}`, {
      signal,
    });
    switch (status) {
      case 'starting':
        return { state: 'queued' };
      case 'processing':
        return { state: 'running' };
      case 'succeeded':
        return data_removed
          ? { state: 'lost', reason: 'Its output has expired.' }
          : { state: 'done', urls: urlsIn(output) };
      case 'canceled':
        return { state: 'lost', reason: 'It was cancelled there.' };
      case 'failed':
      case 'aborted':
        return { state: 'failed', reason: typeof error === 'string' ? error : JSON.stringify(error ?? status) };
    }
  }

  async cancel({ id }: Handle, signal: AbortSignal): Promise<void> {
    await (await ask(this.api, `/predictions/${id}/cancel`, { method: 'POST', signal })).text();
  }
}
