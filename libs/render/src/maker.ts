import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import {
  copyGops,
  encodeSegments,
  listen,
  masterSoundtracks,
  subfolder,
  type KeepProp,
  type Workspace,
} from '@renderhall/ffmpeg';
import { combined, roundTo, type Copy, type Range, type SilenceSearch, type Work } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { LocalCopies } from './files/local-copies.js';
import { JobSources } from './job-sources.js';
import type { StepContext } from './step-context.js';
import { WorkCache, type Made } from './work-cache.js';

/** Left on each side of a pause, so that no word is clipped and speech still breathes. */
const BREATH_SECONDS = 0.15;

/** Does work, whichever step finds that it is needed. */
@Injectable()
export class Maker {
  private encoding = 0;

  constructor(
    private readonly config: Config,
    private readonly sources: JobSources,
    private readonly cache: WorkCache,
    private readonly copies: LocalCopies,
  ) {}

  /** The batches without what is cached or stands twice, and the entries for what is cached. */
  async sift<Each extends Work>(batches: Each[][], { claim: { job } }: StepContext) {
    const cached = await this.cache.pin(batches.flat(), job);
    const seen = new Set(cached.keys());
    const isNew = (work: Work) => seen.size < seen.add(this.cache.hash(work, job)).size;
    const missing = batches.map((batch) => batch.filter(isNew)).filter((batch) => batch.length > 0);
    return { cached, missing: combined(missing) };
  }

  async copy(copies: Copy[], context: StepContext): Promise<Made[]> {
    const sources = await this.sources.open(copies, context);
    return pLimit(context.workspace.threads).map(copies, async (copy) =>
      copyGops(copy, sources, await subfolder(context.workspace)),
    );
  }

  /** A batch is all of one kind. The results are in its order. */
  async make(batch: Work[], context: StepContext, onProgress?: (share: number) => void): Promise<Made[]> {
    const segments = batch.filter((work) => work.kind === 'segment');
    using _ = segments.length > 0 ? this.countEncode() : undefined;
    const sources = await this.sources.open(batch, context);
    const workspace = await subfolder(context.workspace);
    const soundtracks = batch.filter((work) => work.kind === 'soundtrack');
    const keep: KeepProp = (key, make) =>
      this.copies.remember(`${context.claim.job.accountId} ${key}`, make, workspace);
    const [first] = batch;
    switch (first?.kind) {
      case undefined:
        return [];
      case 'segment':
        return await encodeSegments(segments, sources, this.sharing(workspace), { onProgress, keep });
      case 'soundtrack':
        return await masterSoundtracks(soundtracks, sources, workspace, onProgress);
      case 'silences': {
        const { silences } = await listen(sources.get(first.source)!, first, 'sample', workspace);
        return [{ silences: silences.map((silence) => removable(silence, first)) }];
      }
    }
  }

  private countEncode(): Disposable {
    this.encoding += 1;
    return { [Symbol.dispose]: () => (this.encoding -= 1) };
  }

  /** Threads cost time of their own, so an encode gets only as many as its share of the cores. */
  private sharing(workspace: Workspace): Workspace {
    return { ...workspace, threads: Math.min(workspace.threads, Math.ceil(this.config.worker.cores / this.encoding)) };
  }
}

function removable({ from, to }: Range, search: SilenceSearch): Range {
  return {
    from: from - search.from < 0.01 ? search.from : roundTo(from + BREATH_SECONDS, 3),
    to: search.to - to < 0.01 ? search.to : roundTo(to - BREATH_SECONDS, 3),
  };
}
