import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { newId, type Transaction } from '@renderhall/database';
import type { Members } from '@renderhall/ffmpeg';
import { ClaimLost, type Success } from '@renderhall/jobs';
import { ObjectStore, readFileRange } from '@renderhall/storage';
import { summarize, type Facts, type JobRequest, type Warning } from '@renderhall/timeline';
import { JobSources } from './job-sources.js';
import { Provenances, type Provenance } from './provenance/provenances.js';
import { Signer } from './provenance/signer.js';
import type { StepContext } from './step-context.js';

export type FinishedFile = {
  path: string;
  name: string;
  mimeType: string;
  facts: Facts;
  download: boolean;
  members?: Members;
};

/** A file that is whole in the bucket, and that nobody can see yet. */
export type StoredOutput = Omit<FinishedFile, 'path'> & {
  id: string;
  objectKey: string;
  size: number;
  sha256: string;
  provenance: Provenance;
};

type Outcome = Omit<Success, 'warnings'> & { warnings?: Warning[] };
type OnProgress = (share: number) => void;

/** The only way that a file becomes an output: signed, whole in the bucket, and then named in one transaction. */
@Injectable()
export class Publisher {
  constructor(
    private readonly objects: ObjectStore,
    private readonly sources: JobSources,
    private readonly provenances: Provenances,
    private readonly signer: Signer,
  ) {}

  async publish(files: FinishedFile[], outcome: Outcome, context: StepContext, onProgress?: OnProgress): Promise<void> {
    const { outputs, warnings } = await this.store(files, await this.sources.requestOf(context), context, onProgress);
    const success = { ...outcome, warnings: summarize([...(outcome.warnings ?? []), ...warnings]) };
    await this.commit(outputs, success, context).catch(async (error: unknown) => {
      // After any other error the transaction may have committed, so the objects have to stay.
      if (error instanceof ClaimLost) await this.discard(outputs);
      throw error;
    });
  }

  /** `job` is the request that made these files, which for a variant is its own row's. */
  async store(files: FinishedFile[], job: JobRequest, context: StepContext, onProgress?: OnProgress) {
    const { claim, workspace } = context;
    const provenance = await this.provenances.of(job, context);
    const planned = files.map((file) => {
      const id = newId('ast');
      return { ...file, id, objectKey: `outputs/${claim.job.accountId}/${id}` };
    });
    const outputs: StoredOutput[] = [];
    const warnings: Warning[] = [];
    try {
      for (const [index, file] of planned.entries()) {
        const { path: _, ...output } = file;
        const { path, warning } = await this.signer.sign(file, provenance, workspace);
        const options = {
          signal: workspace.signal,
          onProgress: (sent: number, size: number) => onProgress?.((index + sent / size) / files.length),
        };
        const [size, sha256] = await Promise.all([
          this.objects.putFile(output.objectKey, path, options),
          sha256Of(path, workspace.signal),
        ]);
        outputs.push({ ...output, size, sha256, provenance });
        if (warning) warnings.push(warning);
      }
    } catch (error) {
      await this.discard(planned);
      throw error;
    }
    return { outputs, warnings };
  }

  /** Ends the job with these outputs. `alongside` runs in the same transaction. */
  commit(
    outputs: StoredOutput[],
    success: Success,
    { claim }: StepContext,
    alongside?: (tx: Transaction) => Promise<unknown>,
  ): Promise<void> {
    const { id: jobId, accountId } = claim.job;
    return claim.succeed(success, async (tx) => {
      await alongside?.(tx);
      await tx.asset.createMany({
        data: outputs.map(({ download: _, ...asset }) => ({ ...asset, accountId, jobId, state: 'ready' as const })),
      });
      await tx.jobOutput.createMany({
        data: outputs.map(({ id, download }, position) => ({ jobId, position, assetId: id, download })),
      });
    });
  }

  async discard(outputs: { objectKey: string }[]): Promise<void> {
    await this.objects.delete(outputs.map(({ objectKey }) => objectKey)).catch(() => {});
  }
}

async function sha256Of(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(readFileRange(path), hash, { signal });
  return hash.digest('hex');
}
