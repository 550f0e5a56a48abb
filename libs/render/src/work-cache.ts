import { createHash, randomUUID } from 'node:crypto';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database, type CacheEntry } from '@renderhall/database';
import { ffmpegVersion } from '@renderhall/ffmpeg';
import { ObjectStore } from '@renderhall/storage';
import type { Range, Warning, Word, Work } from '@renderhall/timeline';
import { stringify } from 'safe-stable-stringify';
import { LocalCopies } from './files/local-copies.js';
import { Scratch } from './files/scratch.js';
import { sourcesIn } from './job-sources.js';
import type { StepContext } from './step-context.js';

/** Raise this whenever the same work would come out differently, or the shape of `Work` or `Findings` changes. */
export const RENDERER_VERSION = 3;

/** What was learnt in doing a piece of work. */
export type Findings = {
  warnings?: Warning[];
  isBlack?: boolean;
  isSilent?: boolean;
  loudness?: number;
  silences?: Range[];
  words?: Word[];
  /** Whether the words' times are. */
  isEstimated?: boolean;
};
export type Made = Findings & { path?: string };
type Owner = { id: string; accountId: string };

const EVICTION_BATCH = 500;

/** Finished work, kept in the bucket and named by a hash of all that decides its bytes. */
@Injectable()
export class WorkCache implements OnModuleInit {
  ffmpeg = '';
  private readonly hashes = new WeakMap<Work, string>();

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly copies: LocalCopies,
    private readonly scratch: Scratch,
  ) {}

  async onModuleInit(): Promise<void> {
    await using workspace = await this.scratch.open(AbortSignal.timeout(60_000));
    this.ffmpeg = await ffmpegVersion(workspace);
  }

  hash(work: Work, { accountId }: Owner): string {
    const hash =
      this.hashes.get(work) ??
      createHash('sha256')
        .update(stringify([accountId, RENDERER_VERSION, this.ffmpeg, work]))
        .digest('hex');
    this.hashes.set(work, hash);
    return hash;
  }

  /** The entries for what has been done already, by hash. They are not evicted until the job ends. */
  pin(works: Work[], job: Owner): Promise<Map<string, CacheEntry>> {
    return this.pinAll(
      works.map((work) => this.hash(work, job)),
      job,
    );
  }

  async pinAll(hashes: string[], job: Owner): Promise<Map<string, CacheEntry>> {
    if (hashes.length === 0) return new Map();
    const entries = await this.db.$queryRaw<CacheEntry[]>`
      UPDATE "CacheEntry" SET "usedBy" = ${job.id}, "lastUsedAt" = now() WHERE hash IN (
        SELECT hash FROM "CacheEntry" WHERE hash = ANY(${hashes}) ORDER BY hash FOR UPDATE)
      RETURNING *`;
    return new Map(entries.map((entry) => [entry.hash, entry]));
  }

  /** Makes these entries go when this source is deleted, in place of the one that they were made from. */
  async attribute(hashes: string[], source: string): Promise<void> {
    await this.db.$executeRaw`
      UPDATE "CacheEntry" SET sources = ARRAY[${source}::text] WHERE hash IN (
        SELECT hash FROM "CacheEntry" WHERE hash = ANY(${hashes}) AND sources <> ARRAY[${source}::text] ORDER BY hash FOR UPDATE)`;
  }

  save(work: Work, made: Made, context: StepContext): Promise<void> {
    const sources = sourcesIn(work).flatMap((source) => source.split('+'));
    return this.put({ hash: this.hash(work, context.claim.job), sources }, made, context);
  }

  /** Each attempt writes its own object and the first row wins, so work that is done twice does no harm. */
  async put(
    name: Pick<CacheEntry, 'hash' | 'sources'> & { isPaid?: boolean },
    { path, ...result }: Made,
    { claim: { job }, workspace: { signal } }: StepContext,
  ): Promise<void> {
    const key = `cache/${job.accountId}/${randomUUID()}`;
    const size = path ? await this.objects.putFile(key, path, { signal }) : 0;
    const entry = { ...name, accountId: job.accountId, madeBy: job.id, usedBy: job.id };
    const data = { ...entry, objectKey: path && key, size, result };
    const { count } = await this.db.cacheEntry.createMany({ data, skipDuplicates: true });
    if (path) await (count === 1 ? this.copies.keep({ key, size }, path) : this.objects.delete([key]));
  }

  async forget({ hash, objectKey }: CacheEntry): Promise<void> {
    await this.db.cacheEntry.deleteMany({ where: { hash, objectKey } });
  }

  /** Removes the least recently used entries that put the cache over its size, but none that was paid for. Rows go before their objects. */
  async evict(): Promise<void> {
    for (;;) {
      const evicted = await this.db.$queryRaw<{ objectKey: string | null }[]>`
        DELETE FROM "CacheEntry" entry USING (
          SELECT hash, "usedBy" FROM (
            SELECT hash, "usedBy", sum(size) OVER (ORDER BY "lastUsedAt" DESC, hash) AS kept
            FROM "CacheEntry" WHERE NOT "isPaid") ranked
          WHERE kept > ${this.config.worker.cacheBytes}
            AND NOT EXISTS (SELECT FROM "Job" WHERE id = "usedBy" AND "finishedAt" IS NULL)
          LIMIT ${EVICTION_BATCH}) spare
        WHERE entry.hash = spare.hash AND entry."usedBy" = spare."usedBy" RETURNING "objectKey"`;
      await this.objects.delete(evicted.flatMap(({ objectKey }) => objectKey ?? []));
      if (evicted.length < EVICTION_BATCH) return;
    }
  }
}
