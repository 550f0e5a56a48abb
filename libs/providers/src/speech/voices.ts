import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { AppError } from '@renderhall/errors';
import { refuse } from '@renderhall/timeline';
import type { Listing, Price } from '../price.js';
import { SpeechServer } from './speech-server.js';

/** `name` is what flite or the server calls it. A draft voice has no `model`. */
export type Voice = Listing & { name: string; model?: string };

const DRAFT = 'A draft voice: free and offline, but robotic, and only for English.';
const DRAFT_VOICES = { 'draft-female': 'slt', 'draft-male': 'rms', 'draft-scottish': 'awb' };

/** A server that wants a key is taken to charge for its work. */
const priceOf = (usd: number | undefined, key: string | undefined, per: Price['per']) =>
  usd === undefined && key ? null : { usd: usd ?? 0, per };

/** The voices and the transcriber that are set up here. */
@Injectable()
export class Voices {
  /** The first is the default. */
  readonly all: Voice[];
  private readonly server?: SpeechServer;
  readonly transcriber?: { listing: Listing; model?: string; server: SpeechServer };

  constructor({ generation: settings }: Config) {
    const { RENDERHALL_SPEECH_URL: url, RENDERHALL_SPEECH_KEY: key, RENDERHALL_SPEECH_MODEL: model } = settings;
    const names = url ? (settings.RENDERHALL_SPEECH_VOICES.match(/[^\s,]+/g) ?? []) : [];
    const price = priceOf(settings.RENDERHALL_SPEECH_USD, key, 'million characters');
    const free = priceOf(0, undefined, 'million characters');
    this.server = url ? new SpeechServer('The speech server', url, key) : undefined;
    this.all = [
      ...names.map((name) => ({
        id: name,
        name,
        model,
        provider: 'speech server',
        description: `A voice of ${model}.`,
        price,
      })),
      ...Object.entries(DRAFT_VOICES).map(([id, name]) => ({
        id,
        name,
        provider: 'flite',
        description: DRAFT,
        price: free,
      })),
    ].map((voice, index) => ({
      ...voice,
      kind: 'speech',
      description: voice.description + (index === 0 ? ' The default.' : ''),
    }));
    this.transcriber = transcriberOf(settings);
  }

  get(id: string | undefined, path: string): Voice {
    const voice = this.all.find((each) => id === undefined || each.id === id);
    return (
      voice ??
      refuse(`${path} is "${id}", which is no voice here. Use one of: ${this.all.map((each) => each.id).join(', ')}.`)
    );
  }

  requireServer(): SpeechServer {
    if (this.server) return this.server;
    throw new AppError('NOT_CONFIGURED', 'This voice needs RENDERHALL_SPEECH_URL, which a worker has not been given.');
  }

  requireTranscriber(): NonNullable<Voices['transcriber']> {
    if (this.transcriber) return this.transcriber;
    const fix =
      'The operator has to set RENDERHALL_TRANSCRIPTION_URL to an OpenAI-compatible one, such as http://localhost:8000/v1.';
    throw new AppError('NOT_CONFIGURED', `Transcribing needs a transcription server. ${fix}`);
  }
}

function transcriberOf(settings: Config['generation']): Voices['transcriber'] {
  const {
    RENDERHALL_TRANSCRIPTION_URL: url,
    RENDERHALL_TRANSCRIPTION_KEY: key,
    RENDERHALL_TRANSCRIPTION_MODEL: model,
  } = settings;
  if (!url) return undefined;
  const listing: Listing = {
    id: model ?? 'transcription',
    kind: 'transcription',
    provider: 'transcription server',
    description: 'Used by transcribe, and by captions from speech.',
    price: priceOf(settings.RENDERHALL_TRANSCRIPTION_USD, key, 'minute'),
  };
  return { listing, model, server: new SpeechServer('The transcription server', url, key) };
}
