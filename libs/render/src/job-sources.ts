import { Injectable } from '@nestjs/common';
import { isStored } from '@renderhall/assets';
import { Database } from '@renderhall/database';
import type { OpenSource, OpenSources } from '@renderhall/ffmpeg';
import { JobRequest, type Media, type SourceFile } from '@renderhall/timeline';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { LocalCopies, type StoredFile } from './files/local-copies.js';
import { RangeServer } from './files/range-server.js';
import { Recordings } from './speech/recordings.js';
import type { StepContext } from './step-context.js';

/** A file up to this size is fetched whole, once for each worker. A larger one is read by range. */
const FETCHED_WHOLE_BYTES = 64e6;

type StoredSource = SourceFile & StoredFile;

/** The SHA-256 of every source that some work reads. */
export function sourcesIn(work: unknown): string[] {
  const found = new Set<string>();
  JSON.stringify(
    work,
    (key, value: unknown) => (key === 'source' && typeof value === 'string' && found.add(value), value),
  );
  return [...found];
}

/** What a job was given: its request, its probed sources, and the way to their bytes. */
@Injectable()
export class JobSources {
  /** A long recording's keyframe index is too large to load again for each of its segments. */
  private readonly recent = new LRUCache<string, Map<string, StoredSource>>({ max: 8, ttl: 60_000 });

  constructor(
    private readonly db: Database,
    private readonly copies: LocalCopies,
    private readonly ranges: RangeServer,
    private readonly recordings: Recordings,
  ) {}

  async requestOf({ claim }: StepContext): Promise<JobRequest> {
    return JobRequest.parse(
      await this.db.job.findUnique({ where: { id: claim.job.id }, select: { tool: true, request: true } }),
    );
  }

  /** By asset id. It is asked once all have been probed, and leaves out those that could not be read. */
  async of(jobId: string): Promise<ReadonlyMap<string, StoredSource>> {
    const known = this.recent.get(jobId);
    if (known) return known;
    const assets = await this.db.asset.findMany({ where: { inputOf: { some: { jobId } } }, omit: { members: true } });
    const sources = new Map(
      assets
        .filter(isStored)
        .filter(({ media }) => media)
        .map(({ id, name, sha256, media, objectKey, size, copyKey, copySize }) => {
          return [
            id,
            { name, sha256, media: media as Media, key: copyKey ?? objectKey, size: Number(copySize ?? size) },
          ];
        }),
    );
    this.recent.set(jobId, sources);
    return sources;
  }

  /** Opens the sources that some work reads, until the step ends. */
  async open(work: unknown, context: StepContext): Promise<OpenSources> {
    const wanted = new Set(sourcesIn(work));
    const all = (await this.of(context.claim.job.id)).values();
    const distinct = new Map(all.filter(({ sha256 }) => wanted.has(sha256)).map((source) => [source.sha256, source]));
    const opened = await pLimit(4).map(distinct.values(), async (source): Promise<[string, OpenSource]> => {
      return [source.sha256, { name: source.name, media: source.media, location: await this.locate(source, context) }];
    });
    // What is no asset of the job is text that was voiced for it.
    for (const id of wanted) if (!distinct.has(id)) opened.push([id, await this.recordings.open(id, context)]);
    return new Map(opened);
  }

  async locate(file: StoredFile, { workspace, held, abort }: Omit<StepContext, 'claim'>): Promise<string> {
    if (file.size <= FETCHED_WHOLE_BYTES) return this.copies.fetch(file, workspace);
    return held.use(this.ranges.serve(file, abort)).location;
  }
}
