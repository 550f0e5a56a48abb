import { stat } from 'node:fs/promises';
import { Injectable } from '@nestjs/common';
import { ObjectMissing } from '@renderhall/storage';
import type { Copy, Plan, Work } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { LocalCopies } from './files/local-copies.js';
import { Scratch } from './files/scratch.js';
import { Maker } from './maker.js';
import { batchCost } from './scheduler.js';
import type { StepContext } from './step-context.js';
import { WorkCache, type Findings, type Made } from './work-cache.js';

/** Above this, a file made in the last step is only stored as the output that it is about to become. */
const CACHED_TWICE_BYTES = 256e6;

export type Piece = Findings & { path: string; size: number; madeBy: string; isMadeHere?: boolean };

export type Gathered = {
  pieceOf: (work: Work | Copy) => Piece;
  /** Settles when what was made here is in the cache too. Joining need not wait for that. */
  saved: Promise<unknown>;
};

/** Brings all of a plan's work to this worker's disk: from the cache if it is there, and otherwise by doing it. */
@Injectable()
export class Gatherer {
  constructor(
    private readonly maker: Maker,
    private readonly cache: WorkCache,
    private readonly copies: LocalCopies,
    private readonly scratch: Scratch,
  ) {}

  /** `onWork` gets the CPU seconds done so far. */
  async gather({ batches, outputs }: Plan, context: StepContext, onWork: (seconds: number) => void): Promise<Gathered> {
    const copies = outputs.flatMap(({ tracks }) =>
      tracks.flatMap(({ segments }) => segments.filter((each) => each.kind === 'copy')),
    );
    const [{ pieceOf, saved }, made] = await Promise.all([
      this.gatherWork(batches, context, onWork),
      this.maker.copy(copies, context),
    ]);
    const copied = new Map<Copy, Piece>();
    for (const [index, copy] of copies.entries()) copied.set(copy, await pieceFrom(made[index], context));
    return { saved, pieceOf: (work) => (work.kind === 'copy' ? copied.get(work)! : pieceOf(work)) };
  }

  private async gatherWork(
    batches: Work[][],
    context: StepContext,
    onWork: (seconds: number) => void,
  ): Promise<{ pieceOf: (work: Work) => Piece; saved: Promise<unknown> }> {
    const { claim, workspace } = context;
    const hashOf = (work: Work) => this.cache.hash(work, claim.job);
    const pieces = new Map<string, Piece>();

    const { cached, missing } = await this.maker.sift(batches, context);
    {
      using _ = await this.scratch.reserve(cached.values().reduce((sum, { size }) => sum + Number(size), 0));
      await pLimit(4).map(cached.values(), async (entry) => {
        const file = { key: entry.objectKey ?? '', size: Number(entry.size) };
        const path = await this.copies.fetch(file, workspace).catch(async (error: unknown) => {
          if (!(error instanceof ObjectMissing)) throw error;
          await this.cache.forget(entry);
        });
        if (path)
          pieces.set(entry.hash, { ...(entry.result as Findings), path, size: file.size, madeBy: entry.madeBy });
      });
    }
    if (pieces.size < cached.size) return this.gatherWork(batches, context, onWork);

    const saves: Promise<void>[] = [];
    const done = missing.map(() => 0);
    await pLimit(workspace.threads).map(missing, async (batch, index) => {
      claim.report(0, 'rendering');
      const made = await this.maker.make(batch, context, (share) => {
        done[index] = Math.min(1, share) * batchCost(batch);
        onWork(done.reduce((sum, each) => sum + each));
      });
      for (const [position, work] of batch.entries()) {
        const piece = await pieceFrom(made[position], context);
        pieces.set(hashOf(work), piece);
        if (piece.size <= CACHED_TWICE_BYTES)
          saves.push(this.cache.save(work, made[position] ?? {}, context).catch(context.abort));
      }
    });
    return { pieceOf: (work) => pieces.get(hashOf(work))!, saved: Promise.all(saves) };
  }
}

async function pieceFrom({ path = '', ...findings }: Made = {}, { claim }: StepContext): Promise<Piece> {
  return { ...findings, path, size: (await stat(path)).size, madeBy: claim.job.id, isMadeHere: true };
}
