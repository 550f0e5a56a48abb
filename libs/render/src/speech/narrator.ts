import { Injectable } from '@nestjs/common';
import { Spend } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import type { NewStep } from '@renderhall/jobs';
import { Needs, totalOf, voiceWarnings, type Need } from '@renderhall/providers';
import { dryRun, Sources, voicingCost } from '@renderhall/timeline';
import type { Chunk, EditRequest, SourceFile, Warning, Word } from '@renderhall/timeline';
import type { StepContext } from '../step-context.js';
import { WorkCache, type Findings } from '../work-cache.js';
import { Recordings } from './recordings.js';
import { isDraft, Speaker } from './speaker.js';

type Files = ReadonlyMap<string, SourceFile>;

/** A short text is still shared among a few steps, and a long one's steps stay short. */
const STEPS_WANTED = 4;
const MOST_IN_A_STEP = { draft: 48, utterance: 8, transcript: 1 };

const workOf = ({ task }: Need) => (task.kind === 'utterance' ? voicingCost(task) : (task.to - task.from) / 40);

/** Sees that a request's speech is voiced and transcribed, and gives the planner what came of it. */
@Injectable()
export class Narrator {
  constructor(
    private readonly config: Config,
    private readonly needs: Needs,
    private readonly speaker: Speaker,
    private readonly recordings: Recordings,
    private readonly cache: WorkCache,
    private readonly spend: Spend,
  ) {}

  /** What a request has yet to have voiced or transcribed. Its mistakes are refused first, so that none is paid for. */
  async unmet(job: EditRequest, files: Files, { claim }: StepContext): Promise<{ unmet: Need[]; laterWork: number }> {
    const needs = this.needs.all(job, new Sources(files), claim.job.accountId);
    if (needs.length === 0) return { unmet: [], laterWork: 0 };
    const cached = await this.cache.pinAll(
      needs.map(({ hash }) => hash),
      claim.job,
    );
    const unmet = needs.filter(({ hash }) => !cached.has(hash));
    const seconds = unmet.length > 0 ? dryRun(job, files, this.config.limits).estimate.seconds : 0;
    return { unmet, laterWork: seconds ?? 0 };
  }

  /** Reserves their price, and shares them out as a stage after which the job is planned again. */
  async schedule(wanted: Need[], laterWork: number, { claim }: StepContext): Promise<void> {
    const needs = [...new Map(wanted.map((need) => [need.hash, need])).values()];
    await this.spend.reserve(claim.job, totalOf(needs));
    const kinds = Map.groupBy(needs, (need) => (isDraft(need) ? 'draft' : need.task.kind));
    const children = [...kinds].flatMap(([kind, all]) => {
      const size = Math.min(MOST_IN_A_STEP[kind], Math.ceil(all.length / STEPS_WANTED));
      return [...Map.groupBy(all, (_, index) => Math.floor(index / size)).values()].map((some): NewStep => ({
        kind: 'speech',
        queue: kind === 'draft' ? 'encode' : 'provider',
        spec: some,
        work: some.reduce((sum, need) => sum + workOf(need), 0),
      }));
    });
    await claim.advance({ root: { kind: 'plan', queue: 'quick', spec: {}, work: 0 }, children, laterWork });
  }

  /** The sources with a recording of each script among them, and the words of each transcript. */
  async listen(job: EditRequest, sources: Files, context: StepContext) {
    const { claim } = context;
    const readings = this.needs.readings(job, new Sources(sources), claim.job.accountId);
    const transcripts = this.needs.transcripts(job, new Sources(sources), claim.job.accountId);
    const entries = await this.entriesOf([...readings.flatMap(({ needs }) => needs), ...transcripts], context);

    const files = new Map(sources);
    for (const { script, needs } of readings) {
      // Lines that two drafts of a book share now go when this draft is deleted, and not with the earlier one.
      if (script.source)
        await this.cache.attribute(
          needs.map(({ hash }) => hash),
          script.source,
        );
      files.set(
        script.id,
        await this.recordings.describe(
          script,
          needs.map(({ hash }) => entries.get(hash)!),
          context,
        ),
      );
    }
    const foundFor = ({ hash }: Need) => entries.get(hash)?.result as Findings | undefined;
    const words = (chunk: Chunk): Word[] => foundFor(this.needs.transcript(chunk, claim.job.accountId))?.words ?? [];
    return { files, words, warnings: [...voiceWarnings(readings), ...transcriptWarnings(transcripts.map(foundFor))] };
  }

  /** All are in the cache by now, unless one has been purged since. */
  private async entriesOf(needs: Need[], context: StepContext) {
    const pin = () =>
      this.cache.pinAll(
        needs.map(({ hash }) => hash),
        context.claim.job,
      );
    const entries = await pin();
    if (needs.every(({ hash }) => entries.has(hash))) return entries;
    await this.speaker.meet(needs, context);
    return pin();
  }
}

function transcriptWarnings(transcripts: (Findings | undefined)[]): Warning[] {
  if (transcripts.some((each) => each?.isEstimated)) {
    return [
      {
        code: 'WORD_TIMES_ESTIMATED',
        message: 'The transcription server timed no words, so their times are estimated.',
      },
    ];
  }
  const isSilent = transcripts.length > 0 && transcripts.every((each) => !each?.words?.length);
  return isSilent ? [{ code: 'NO_SPEECH', message: 'The transcription server heard no speech.' }] : [];
}
