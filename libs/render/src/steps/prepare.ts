import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { isStored } from '@renderhall/assets';
import { Config } from '@renderhall/config';
import { Database, Prisma } from '@renderhall/database';
import { AppError, type Failure } from '@renderhall/errors';
import { subfolder } from '@renderhall/ffmpeg';
import { ObjectStore } from '@renderhall/storage';
import { perSecond, roundTo, type Facts, type Media } from '@renderhall/timeline';
import pRetry from 'p-retry';
import { z } from 'zod';
import { identify } from '../files/identify.js';
import { Imports, type Pending } from '../imports/imports.js';
import { JobSources } from '../job-sources.js';
import type { StepContext } from '../step-context.js';

const Spec = z.object({ assetId: z.string() });

export const UNPROBED = { media: { equals: Prisma.DbNull } };

const stoppedFfmpeg = (error: unknown): error is AppError =>
  error instanceof AppError && error.code === 'RENDER_FAILED';

/** Probes an asset once, and stores what the planner needs to know of it. */
@Injectable()
export class PrepareStep {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly sources: JobSources,
    private readonly imports: Imports,
  ) {}

  async run(context: StepContext): Promise<void> {
    context.claim.report(0, context.claim.step.queue === 'import' ? 'fetching' : 'probing');
    await this.prepare(Spec.parse(context.claim.step.spec).assetId, context);
    await context.claim.complete();
  }

  /** A URL is fetched only for a job, so that cancelling the job stops the download for good. */
  async prepareAlone(id: string, context: Omit<StepContext, 'claim'>): Promise<void> {
    const asset = await this.db.asset.findUnique({ where: { id }, select: { name: true, pending: true } });
    if (asset && (asset.pending as Pending | null)?.url) {
      await this.fail(id, new AppError('FETCH_FAILED', `${asset.name} was not fetched, because its job ended first.`));
      return;
    }
    // No job counts the attempts here, so a file that keeps stopping ffmpeg would be probed for ever.
    const shouldRetry = ({ error }: { error: Error }) => stoppedFfmpeg(error);
    const retrying = { retries: 1, signal: context.workspace.signal, shouldRetry };
    await pRetry(() => this.prepare(id, context), retrying).catch((error: unknown) => {
      if (!stoppedFfmpeg(error)) throw error;
      return this.fail(id, error);
    });
  }

  /** Gives the reason when the file is unusable. That ends no job yet, so that the files sent with it get probed too. */
  async prepare(id: string, context: Omit<StepContext, 'claim'>): Promise<Failure | undefined> {
    const where = { id, ...UNPROBED };
    const asset = await this.db.asset.findFirst({ where });
    if (!asset) return undefined;
    if (asset.state === 'failed') return asset.error as Failure;
    const size = Number(asset.size);
    try {
      if (!isStored(asset)) {
        await this.imports.complete(asset, context.workspace.signal);
        return await this.prepare(id, context);
      }
      const location = await this.sources.locate({ key: asset.objectKey, size }, context);
      const workspace = await subfolder(context.workspace);
      const { media, copy } = await identify({ ...asset, size, location }, this.config.limits, workspace);
      const copyKey = copy && `copies/${id}/${randomUUID()}`;
      const copySize =
        copy && copyKey ? await this.objects.putFile(copyKey, copy, { signal: workspace.signal }) : undefined;
      const facts = asset.facts ?? factsOf(media);
      const { count } = await this.db.asset.updateMany({
        where,
        data: { state: 'ready', media, facts, copyKey, copySize },
      });
      if (count === 0 && copyKey) await this.objects.delete([copyKey]);
      return undefined;
    } catch (error) {
      if (!(error instanceof AppError) || error.retryable) throw error;
      return this.fail(id, error);
    }
  }

  private async fail(id: string, { failure }: AppError): Promise<Failure> {
    // An output stays ready to download, even if it is no use as a source.
    await this.db.asset.updateMany({
      where: { id, state: 'probing' },
      data: { state: 'failed', error: failure },
    });
    return failure;
  }
}

export function factsOf(media: Media): Facts {
  const { kind } = media;
  const size = 'picture' in media ? { width: media.picture.width, height: media.picture.height } : {};
  if (kind !== 'video' && kind !== 'audio') return { kind, ...size };
  const fps = kind === 'video' ? roundTo(perSecond(media.picture.rate), 3) : undefined;
  return { kind, duration: roundTo(media.duration, 3), ...size, fps, hasSound: media.sound !== undefined };
}
