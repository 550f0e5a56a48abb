import { openAsBlob } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Spend } from '@renderhall/accounts';
import { AppError } from '@renderhall/errors';
import { excerpt, ProgramFailed, speakDraft, subfolder, tidySpeech } from '@renderhall/ffmpeg';
import { ClaimLost } from '@renderhall/jobs';
import { Needs, Voices, type Need, type Utterance } from '@renderhall/providers';
import { roundTo, type Chunk } from '@renderhall/timeline';
import { JobSources } from '../job-sources.js';
import { outcomeUnknown, sendOnce } from '../paid-requests.js';
import type { StepContext } from '../step-context.js';
import { WorkCache, type Made } from '../work-cache.js';

/** Draft lines that one ffmpeg tidies. It takes longer to start than flite takes to speak. */
const DRAFTS_AT_ONCE = 16;
/** A server with no GPU may have a queue of such requests. */
const ANSWER_MS = 15 * 60_000;
const IN_FLIGHT_POLL_MS = 250;

type Ask = (context: StepContext) => Promise<Made>;

export const isDraft = ({ task }: Need): boolean => task.kind === 'utterance' && task.model === undefined;

/** Voices lines and transcribes chunks, and leaves each in the cache as soon as it has it. */
@Injectable()
export class Speaker {
  constructor(
    private readonly needs: Needs,
    private readonly voices: Voices,
    private readonly sources: JobSources,
    private readonly cache: WorkCache,
    private readonly spend: Spend,
  ) {}

  async meet(needs: Need[], context: StepContext, onProgress?: (share: number) => void): Promise<void> {
    const unmet = await this.needs.unmet(needs);
    let done = needs.length - unmet.length;
    const drafts = Map.groupBy(unmet.filter(isDraft), (_, index) => Math.floor(index / DRAFTS_AT_ONCE));
    for (const group of drafts.values()) {
      await this.voiceDrafts(group, context);
      onProgress?.((done += group.length) / needs.length);
    }
    for (const need of unmet.filter((each) => !isDraft(each))) {
      context.workspace.signal.throwIfAborted();
      const { task } = need;
      const ask = task.kind === 'utterance' ? this.voicing(task) : await this.transcribing(task, context);
      await (need.usd > 0 ? this.payFor(need, ask, context) : this.keep(need, await ask(context), context));
      onProgress?.((done += 1) / needs.length);
    }
  }

  private async voiceDrafts(needs: Need[], context: StepContext): Promise<void> {
    const said = [];
    for (const { task, modelId } of needs) {
      const { text, voice } = task as Utterance;
      said.push({ name: modelId, location: await speakDraft(text, voice, await subfolder(context.workspace)) });
    }
    const paths = await tidySpeech(said, await subfolder(context.workspace));
    await Promise.all(needs.map((need, index) => this.keep(need, { path: paths[index] }, context)));
  }

  private voicing({ model = '', voice, text }: Utterance): Ask {
    return async (context) => {
      const workspace = await subfolder(context.workspace);
      const location = join(workspace.dir, 'said');
      await this.voices.requireServer().speak({ model, voice, input: text }, location, inTime(workspace.signal));
      const [path] = await tidySpeech([{ name: 'The speech server’s answer', location }], workspace).catch(
        (cause: unknown) => {
          if (!(cause instanceof ProgramFailed)) throw cause;
          throw new AppError('GENERATION_FAILED', 'The speech server’s answer is not sound.', { cause });
        },
      );
      return { path };
    };
  }

  /** The sound is cut out first, so that a file that cannot be read costs nothing. */
  private async transcribing(task: Chunk & { model?: string }, context: StepContext): Promise<Ask> {
    const { source, from, to, language, model } = task;
    const opened = (await this.sources.open(task, context)).get(source)!;
    const file = new File(
      [await openAsBlob(await excerpt(opened, task, await subfolder(context.workspace)))],
      'speech.wav',
      { type: 'audio/wav' },
    );
    const inSource = (time: number) => roundTo(Math.min(to, from + Math.max(0, time)), 3);
    return async ({ workspace }) => {
      const { server } = this.voices.requireTranscriber();
      const { words, isEstimated } = await server.transcribe(
        { file, model, language },
        to - from,
        inTime(workspace.signal),
      );
      return {
        isEstimated,
        words: words.map(({ start, end, text }) => ({ start: inSource(start), end: inSource(end), text })),
      };
    };
  }

  private async payFor(need: Need, ask: Ask, context: StepContext): Promise<void> {
    const { hash: subject, modelId: model, usd } = need;
    const open = () => this.spend.open(context.claim.job, { subject, model, usd }, true);
    let charge = await open();
    for (; charge === 'in flight'; charge = await open()) await sleep(IN_FLIGHT_POLL_MS, undefined, context.workspace);
    if (charge === 'ended') throw new ClaimLost();
    if ((await this.needs.unmet([need])).length === 0)
      return charge === 'sent' ? undefined : this.spend.withdraw(charge);
    if (charge === 'sent') throw outcomeUnknown(model);

    // What is being paid for is waited for and kept, even if the job is cancelled or the worker is told to stop.
    const steadfast = { ...context, workspace: { ...context.workspace, signal: new AbortController().signal } };
    await this.keep(need, await sendOnce(this.spend, charge, () => ask(steadfast)), steadfast);
    await this.spend.settle(charge);
  }

  private keep({ hash, source, usd }: Need, made: Made, context: StepContext): Promise<void> {
    return this.cache.put({ hash, sources: source ? [source] : [], isPaid: usd > 0 }, made, context);
  }
}

const inTime = (signal: AbortSignal) => AbortSignal.any([signal, AbortSignal.timeout(ANSWER_MS)]);
