import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import type { Word } from '@renderhall/timeline';
import { z } from 'zod';
import { ask, askFor, formOf, unanswered, type Endpoint } from '../http.js';
import { timedWords } from './timed-words.js';

const Timed = z.object({ start: z.number(), end: z.number() });
const Words = z.array(Timed.extend({ word: z.string() })).nullish();
const Transcript = z.object({
  text: z.string(),
  words: Words,
  segments: z.array(Timed.extend({ text: z.string(), words: Words })).nullish(),
});
export type Transcript = z.infer<typeof Transcript>;

export type Heard = { words: Word[]; isEstimated: boolean };

/** A server that speaks OpenAI's audio API. Neither call has a job to come back to: the answer is the result. */
export class SpeechServer {
  private readonly endpoint: Endpoint;

  constructor(name: string, url: string, key: string | undefined) {
    this.endpoint = { name, url, headers: key ? { authorization: `Bearer ${key}` } : {} };
  }

  async speak(
    request: { model: string; voice: string; input: string },
    path: string,
    signal: AbortSignal,
  ): Promise<void> {
    const { body } = await ask(this.endpoint, '/audio/speech', {
      body: { ...request, response_format: 'wav' },
      signal,
    });
    await pipeline(body ?? [], createWriteStream(path)).catch((error: NodeJS.ErrnoException) => {
      throw error.code === 'ENOSPC' ? error : unanswered(this.endpoint.name, error);
    });
  }

  async transcribe(
    request: { file: File; model?: string; language?: string },
    seconds: number,
    signal: AbortSignal,
  ): Promise<Heard> {
    const body = formOf({
      ...request,
      response_format: 'verbose_json',
      'timestamp_granularities[]': ['word', 'segment'],
    });
    return timedWords(await askFor(Transcript, this.endpoint, '/audio/transcriptions', { body, signal }), seconds);
  }
}
