import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { newId } from '@renderhall/database';
import type { Members } from '@renderhall/ffmpeg';
import { ClaimLost, type Success } from '@renderhall/jobs';
import { ObjectStore } from '@renderhall/storage';
import type { Facts } from '@renderhall/timeline';
import type { StepContext } from './step-context.js';

export type FinishedFile = {
  path: string;
  name: string;
  mimeType: string;
  facts: Facts;
  download: boolean;
  members?: Members;
};

/** The only way that a file becomes an output: whole in the bucket first, and then named in one transaction. */
@Injectable()
export class Publisher {
  constructor(private readonly objects: ObjectStore) {}

  async publish(
    files: FinishedFile[],
    success: Success,
    context: StepContext,
    onProgress?: (share: number) => void,
  ): Promise<void> {
    const { claim, workspace } = context;
    const { id: jobId, accountId } = claim.job;
    const planned = files.map((file) => {
      const id = newId('ast');
      return { ...file, id, objectKey: `outputs/${accountId}/${id}` };
    });
    const discard = () => this.objects.delete(planned.map(({ objectKey }) => objectKey)).catch(() => {});

    const assets = [];
    try {
      for (const [index, { path, download: _, ...asset }] of planned.entries()) {
        const options = {
          signal: workspace.signal,
          onProgress: (sent: number, size: number) => onProgress?.((index + sent / size) / files.length),
        };
        const [size, sha256] = await Promise.all([
          this.objects.putFile(asset.objectKey, path, options),
          sha256Of(path, workspace.signal),
        ]);
        assets.push({ ...asset, size, sha256, accountId, jobId, state: 'ready' as const });
      }
    } catch (error) {
      await discard();
      throw error;
    }

    const outputs = planned.map(({ id, download }, position) => ({ jobId, position, assetId: id, download }));
    const rows = assets;
    await claim
      .succeed(success, async (tx) => {
        await tx.asset.createMany({ data: rows });
        await tx.jobOutput.createMany({ data: outputs });
      })
      .catch(async (error: unknown) => {
        // After any other error the transaction may have committed, so the objects have to stay.
        if (error instanceof ClaimLost) await discard();
        throw error;
      });
  }
}

async function sha256Of(path: string, signal: AbortSignal): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 256 * 1024 }), hash, { signal });
  return hash.digest('hex');
}
