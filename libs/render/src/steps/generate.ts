import { Injectable } from '@nestjs/common';
import { Spend } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import type { Charge } from '@renderhall/database';
import { AppError } from '@renderhall/errors';
import { detailOf, Refused, Throttled, Unanswered, type Status } from '@renderhall/providers';
import { Generations } from '../generation/generations.js';
import { fetchResult } from '../generation/results.js';
import { FetchFailed } from '../imports/open-url.js';
import { patiently } from '../paid-requests.js';
import { JobSources } from '../job-sources.js';
import { Publisher } from '../publisher.js';
import type { StepContext } from '../step-context.js';

const DEADLINE_HOURS = 6;
const MAX_RESULTS = 16;
const POLL_MS = { least: 250, most: 10_000 };

/** Runs once for each poll of a model, and the first time also sends the request. In between it holds no slot. */
@Injectable()
export class GenerateStep {
  constructor(
    private readonly config: Config,
    private readonly sources: JobSources,
    private readonly generations: Generations,
    private readonly spend: Spend,
    private readonly publisher: Publisher,
  ) {}

  run(context: StepContext): Promise<void> {
    return patiently(context.claim, async () => {
      const job = await this.sources.requestOf(context);
      if (job.tool !== 'generate') throw new Error(`A ${job.tool} job has nothing to generate.`);
      await this.follow(await this.generations.submitted(job.request, context), context);
    });
  }

  private async follow(charge: Charge, context: StepContext): Promise<void> {
    const { claim, workspace } = context;
    const { name } = this.generations.adapterOf(charge);
    const ageMs = Date.now() - charge.createdAt.getTime();
    let waitMs = Math.min(POLL_MS.most, Math.max(POLL_MS.least, ageMs / 10));
    let cause: unknown;
    try {
      const status = await this.generations.poll(charge, workspace.signal);
      if (status.state !== 'queued' && status.state !== 'running') return await this.end(charge, status, context);
      // No provider says how far it is, so this only shows that time passes.
      claim.report((0.9 * ageMs) / (ageMs + 60_000), status.state === 'queued' ? `queued at ${name}` : 'generating');
    } catch (error) {
      workspace.signal.throwIfAborted();
      const isPassing = error instanceof Unanswered || (error instanceof FetchFailed && error.transient);
      if (!isPassing)
        throw error instanceof Refused || error instanceof FetchFailed ? lost(name, error.message) : error;
      [cause, waitMs] = [error, Math.max(waitMs, error instanceof Throttled ? error.waitMs : 0)];
      claim.report(0, `waiting for ${name} to answer`);
    }
    if (ageMs < DEADLINE_HOURS * 3600_000) return claim.postpone(waitMs);
    throw new AppError('GENERATION_FAILED', `${name} gave no result in ${DEADLINE_HOURS} hours.`, { cause });
  }

  private async end(charge: Charge, status: Status, context: StepContext): Promise<void> {
    const adapter = this.generations.adapterOf(charge);
    if (status.state === 'failed') {
      await this.spend.waive(charge);
      throw new AppError(
        'GENERATION_FAILED',
        `${charge.model} failed, and was not charged for: ${detailOf(status.reason)}`,
      );
    }
    await this.spend.settle(charge);
    const urls = status.state === 'done' ? [...new Set(status.urls)].slice(0, MAX_RESULTS) : [];
    if (urls.length === 0)
      throw lost(adapter.name, status.state === 'lost' ? status.reason : 'Its answer names no file.');

    context.claim.report(0.9, 'fetching the result');
    const stem = charge.model.split('/').at(-1) ?? '';
    const files = [];
    for (const [index, url] of urls.entries()) {
      files.push(
        await fetchResult(
          url,
          urls.length > 1 ? `${stem}-${index + 1}` : stem,
          adapter,
          this.config,
          context.workspace,
        ),
      );
    }
    await this.publisher.publish(files, {}, context);
  }
}

function lost(provider: string, reason: string): AppError {
  return new AppError(
    'GENERATION_FAILED',
    `No result could be had from ${provider}, and its price counts as spent. ${reason}`,
  );
}
