import { Injectable } from '@nestjs/common';
import { copyGops, encodeSegments, listen, masterSoundtracks, subfolder, type KeepProp } from '@renderhall/ffmpeg';
import { roundTo, type Copy, type Range, type SilenceSearch, type Work } from '@renderhall/timeline';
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
  constructor(
    private readonly sources: JobSources,
    private readonly cache: WorkCache,
    private readonly copies: LocalCopies,
  ) {}

  /** The batches without what is cached or stands twice, and the entries for what is cached. */
  async sift<Each extends Work>(batches: Each[][], { claim: { job } }: StepContext) {
    const cached = await this.cache.pin(batches.flat(), job);
    const seen = new Set(cached.keys());
    const isNew = (work: Work) => seen.size < seen.add(this.cache.hash(work, job)).size;
    return { cached, missing: batches.map((batch) => batch.filter(isNew)).filter((batch) => batch.length > 0) };
  }

  async copy(copies: Copy[], context: StepContext): Promise<Made[]> {
    const sources = await this.sources.open(copies, context);
    return pLimit(context.workspace.threads).map(copies, async (copy) =>
      copyGops(copy, sources, await subfolder(context.workspace)),
    );
  }

  /** A batch is all of one kind. The results are in its order. */
  async make(batch: Work[], context: StepContext, onProgress?: (share: number) => void): Promise<Made[]> {
    const sources = await this.sources.open(batch, context);
    const workspace = await subfolder(context.workspace);
    const segments = batch.filter((work) => work.kind === 'segment');
    const soundtracks = batch.filter((work) => work.kind === 'soundtrack');
    const keep: KeepProp = (key, make) =>
      this.copies.remember(`${context.claim.job.accountId} ${key}`, make, workspace);
    const [first] = batch;
    switch (first?.kind) {
      case undefined:
        return [];
      case 'segment':
        return encodeSegments(segments, sources, workspace, { onProgress, keep });
      case 'soundtrack':
        return masterSoundtracks(soundtracks, sources, workspace, onProgress);
      case 'silences': {
        const { silences } = await listen(sources.get(first.source)!, first, 'sample', workspace);
        return [{ silences: silences.map((silence) => removable(silence, first)) }];
      }
    }
  }
}

function removable({ from, to }: Range, search: SilenceSearch): Range {
  return {
    from: from - search.from < 0.01 ? search.from : roundTo(from + BREATH_SECONDS, 3),
    to: search.to - to < 0.01 ? search.to : roundTo(to - BREATH_SECONDS, 3),
  };
}
