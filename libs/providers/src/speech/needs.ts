import { createHash } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { Database } from '@renderhall/database';
import { refuse, scriptsOf, transcriptsOf } from '@renderhall/timeline';
import type { Chunk, EditRequest, Script, Sources, Warning } from '@renderhall/timeline';
import { stringify } from 'safe-stable-stringify';
import { costOf } from '../price.js';
import { Voices, type Voice } from './voices.js';

export type Utterance = { kind: 'utterance'; model?: string; voice: string; text: string };

/** A line to voice, or a chunk to transcribe. `source` is the SHA-256 of the file that it comes from. */
export type Need = {
  hash: string;
  task: Utterance | (Chunk & { model?: string });
  modelId: string;
  usd: number;
  source?: string;
};

export type Reading = { script: Script; voice: Voice; needs: Need[] };

export const wantsTranscript = ({ tool, request }: EditRequest): boolean =>
  tool === 'transcribe' || (tool === 'render' && request.timeline.captions?.from === 'speech');

/** The speech work that a request needs before it can be planned. Quotes and workers both ask here, so they agree. */
@Injectable()
export class Needs {
  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly voices: Voices,
  ) {}

  readings(job: EditRequest, sources: Sources, accountId: string): Reading[] {
    return scriptsOf(job, sources, this.config.limits).map((script) => {
      const voice = this.voices.get(script.voice, job.tool === 'speak' ? 'voice' : `${script.path}.voice`);
      if (!voice.model && foreignShare(script) > 0.5) {
        const fix = 'Choose another voice from list_models, or have the operator set RENDERHALL_SPEECH_URL.';
        refuse(`${script.path} is mostly not in the Latin alphabet, and ${voice.id} speaks only English. ${fix}`);
      }
      const needs = script.lines.map(({ text }): Need => {
        const task = { kind: 'utterance', model: voice.model, voice: voice.name, text } as const;
        return {
          hash: hashOf(accountId, task),
          task,
          modelId: voice.id,
          usd: costOf(voice, text.length / 1e6),
          source: script.source,
        };
      });
      return { script, voice, needs };
    });
  }

  transcripts(job: EditRequest, sources: Sources, accountId: string): Need[] {
    return wantsTranscript(job)
      ? transcriptsOf(job, sources, this.config.limits).map((chunk) => this.transcript(chunk, accountId))
      : [];
  }

  transcript(chunk: Chunk, accountId: string): Need {
    const { listing, model } = this.voices.requireTranscriber();
    const task = { ...chunk, model };
    const usd = costOf(listing, (chunk.to - chunk.from) / 60);
    return { hash: hashOf(accountId, task), task, modelId: listing.id, usd, source: chunk.source };
  }

  all(job: EditRequest, sources: Sources, accountId: string): Need[] {
    return [
      ...this.readings(job, sources, accountId).flatMap(({ needs }) => needs),
      ...this.transcripts(job, sources, accountId),
    ];
  }

  /** Those that are not in the cache, each once. */
  async unmet(needs: Need[]): Promise<Need[]> {
    const unmet = new Map(needs.map((need) => [need.hash, need]));
    if (unmet.size === 0) return [];
    const cached = await this.db.$queryRaw<
      { hash: string }[]
    >`SELECT hash FROM "CacheEntry" WHERE hash = ANY(${[...unmet.keys()]})`;
    for (const { hash } of cached) unmet.delete(hash);
    return [...unmet.values()];
  }
}

export function voiceWarnings(readings: Reading[]): Warning[] {
  return readings.flatMap(({ script, voice }): Warning[] => {
    if (voice.model) return [];
    const better = 'list_models shows whether this server has better ones.';
    const draft: Warning = {
      code: 'DRAFT_VOICE',
      message: `${voice.id} is a draft voice, and sounds robotic. ${better}`,
    };
    const message = `${script.path} has words outside the Latin alphabet, which ${voice.id} leaves out.`;
    return foreignShare(script) > 0 ? [draft, { code: 'WORDS_NOT_SPOKEN', message }] : [draft];
  });
}

function foreignShare({ lines }: Script): number {
  const count = (letters: RegExp) =>
    lines.reduce((sum, { text }) => sum + text.length - text.replaceAll(letters, '').length, 0);
  return count(/[^\P{L}\p{sc=Latin}\p{sc=Common}]+/gu) / Math.max(1, count(/\p{L}+/gu));
}

/** No version of ours is in it: an upgrade must not make anyone pay for the same words again. */
function hashOf(accountId: string, task: Need['task']): string {
  return createHash('sha256')
    .update(stringify([accountId, task]))
    .digest('hex');
}
