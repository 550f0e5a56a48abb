import { openAsBlob } from 'node:fs';
import { join } from 'node:path';
import { Injectable, Logger } from '@nestjs/common';
import { Spend } from '@renderhall/accounts';
import { Database, type Charge } from '@renderhall/database';
import { ClaimLost } from '@renderhall/jobs';
import { Models, Refused, type Handle, type Model, type Order, type Status } from '@renderhall/providers';
import { ObjectStore } from '@renderhall/storage';
import { Sources, type GenerateRequest } from '@renderhall/timeline';
import { extension } from 'mime-types';
import pLimit from 'p-limit';
import { JobSources } from '../job-sources.js';
import { outcomeUnknown, sendOnce } from '../paid-requests.js';
import type { StepContext } from '../step-context.js';

const SUBJECT = 'generation';
const ANSWER_MS = 60_000;
const UPLOAD_MS = 15 * 60_000;
/** How long a provider that cannot be reached is still asked to stop what nobody is waiting for. */
const CANCELLING_MS = 24 * 3600_000;

const inTime = (ms = ANSWER_MS, ...others: AbortSignal[]) => AbortSignal.any([AbortSignal.timeout(ms), ...others]);

/** A job's one request to a model: sent once, found again by its handle, and stopped if the job ends first. */
@Injectable()
export class Generations {
  private readonly log = new Logger(Generations.name);

  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly models: Models,
    private readonly sources: JobSources,
    private readonly spend: Spend,
  ) {}

  /** The job's charge with its handle. The request is sent only if no attempt has ever begun to send it. */
  async submitted(request: GenerateRequest, context: StepContext): Promise<Charge> {
    const { job } = context.claim;
    const charge = (await this.spend.find(job.id, SUBJECT)) ?? (await this.submit(request, context));
    if (!charge?.handle) throw outcomeUnknown(request.model);
    return charge;
  }

  poll(charge: Charge, ...signals: AbortSignal[]): Promise<Status> {
    return this.adapterOf(charge).poll(charge.handle as Handle, inTime(ANSWER_MS, ...signals));
  }

  adapterOf({ handle }: Charge) {
    return this.models.adapter((handle as Handle)['provider'] ?? '');
  }

  /** Stops the requests of jobs that have ended. One that never left the provider's queue costs nothing. */
  async cancelAbandoned(): Promise<void> {
    const abandoned = await this.db.charge.findMany({
      where: { state: 'accepted', job: { finishedAt: { gt: new Date(Date.now() - CANCELLING_MS) } } },
      orderBy: { createdAt: 'desc' },
      take: 200,
    });
    await pLimit(8).map(abandoned, async (charge) => {
      try {
        await ((await this.cancel(charge)) ? this.spend.waive(charge) : this.spend.settle(charge));
      } catch (err) {
        if (err instanceof Refused) await this.spend.settle(charge);
        else
          this.log.warn({ err, jobId: charge.jobId, accountId: charge.accountId }, 'cancelling at the provider failed');
      }
    });
  }

  /** Says whether the request made nothing. */
  private async cancel(charge: Charge): Promise<boolean> {
    const { state } = await this.poll(charge);
    if (state !== 'queued' && state !== 'running') return state === 'failed';
    await this.adapterOf(charge).cancel(charge.handle as Handle, inTime());
    // It may have started between the two calls.
    return state === 'queued' && !['running', 'done'].includes((await this.poll(charge)).state);
  }

  private async submit(request: GenerateRequest, context: StepContext): Promise<Charge | undefined> {
    const { job } = context.claim;
    const model = this.models.get(request.model);
    const order = model.order(request, new Sources(await this.sources.of(job.id)));
    await this.spend.reserve(job, order.usd);
    const input = model.requestFor(request.prompt, order, await this.upload(model, order, context));

    context.workspace.signal.throwIfAborted();
    const charge = await this.spend.open(job, { subject: SUBJECT, model: request.model, usd: order.usd });
    if (charge === 'ended') throw new ClaimLost();
    if (typeof charge === 'string') return undefined;
    // Neither a cancel nor a shutdown cuts this short, since its answer is the only way to find the request again.
    const answer = await sendOnce(this.spend, charge, () => model.adapter.submit(model.entry.model, input, inTime()));
    const handle = { ...answer, provider: model.entry.provider };
    await this.spend.accept(charge, handle);
    return { ...charge, handle };
  }

  /** A file goes by its digest, so the provider is not told its name. */
  private async upload(
    { adapter }: Model,
    { inputs }: Order,
    { claim, workspace }: StepContext,
  ): Promise<Order['inputs']> {
    const uploaded: Order['inputs'] = [];
    for (const [name, ids] of inputs) {
      claim.report(0, 'sending reference files');
      const handles = [];
      for (const id of ids) {
        const {
          objectKey,
          sha256,
          mimeType: type,
        } = await this.db.asset.findUniqueOrThrow({ where: { id }, omit: { media: true } });
        const path = join(workspace.dir, id);
        await this.objects.getFile(objectKey!, path, workspace);
        const file = new File([await openAsBlob(path)], `${sha256}.${extension(type) || 'bin'}`, { type });
        handles.push(await adapter.upload(file, inTime(UPLOAD_MS, workspace.signal)));
      }
      uploaded.push([name, handles]);
    }
    return uploaded;
  }
}
