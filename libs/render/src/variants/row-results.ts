import { Injectable } from '@nestjs/common';
import { Database, type Transaction } from '@renderhall/database';
import type { Failure } from '@renderhall/errors';
import type { Warning } from '@renderhall/timeline';
import type { StoredOutput } from '../publisher.js';
import type { StepContext } from '../step-context.js';
import type { Tally } from '../tally.js';

export type RowResult = { outputs: StoredOutput[]; warnings: Warning[]; tally?: Tally; error?: Failure };

const rowKey = (jobId: string, index: number) => `${jobId} row ${index}`;

/**
 * Finished rows, until their job publishes them all. They wait as cache entries, which are not evicted while the job
 * is unfinished, and which take their files with them if it never publishes.
 */
@Injectable()
export class RowResults {
  constructor(private readonly db: Database) {}

  async has(index: number, { claim: { job } }: StepContext): Promise<boolean> {
    return (await this.db.cacheEntry.count({ where: { hash: rowKey(job.id, index) } })) > 0;
  }

  /** Of two attempts at a row, the first to get here counts. */
  async save(index: number, result: RowResult, { claim: { job } }: StepContext): Promise<void> {
    const sources = result.outputs[0]?.provenance.sources.map(({ sha256 }) => sha256) ?? [];
    const entry = { accountId: job.accountId, sources, madeBy: job.id, usedBy: job.id };
    const files = result.outputs.map(({ id, objectKey, size }) => ({
      ...entry,
      hash: id,
      objectKey,
      size,
      result: {},
    }));
    const data = [{ ...entry, hash: rowKey(job.id, index), size: 0, result }, ...files];
    await this.db.cacheEntry.createMany({ data, skipDuplicates: true });
  }

  async all(count: number, { claim: { job } }: StepContext): Promise<RowResult[]> {
    const hashes = Array.from({ length: count }, (_, index) => rowKey(job.id, index));
    const entries = await this.db.cacheEntry.findMany({
      where: { hash: { in: hashes } },
      select: { hash: true, result: true },
    });
    const byHash = new Map(entries.map(({ hash, result }) => [hash, result as unknown as RowResult]));
    return hashes.map((hash) => {
      const result = byHash.get(hash);
      if (!result) throw new Error(`The result of ${hash} is missing.`);
      return result;
    });
  }

  /** Gives up the files, in the transaction that makes assets of them. */
  async release(results: RowResult[], tx: Transaction, { claim: { job } }: StepContext): Promise<void> {
    const hashes = results.flatMap(({ outputs }, index) => [rowKey(job.id, index), ...outputs.map(({ id }) => id)]);
    await tx.$executeRaw`DELETE FROM "CacheEntry" WHERE hash = ANY(${hashes})`;
  }
}
