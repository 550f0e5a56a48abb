import { Injectable } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { AppError } from '@renderhall/errors';
import { refuse } from '@renderhall/timeline';
import { closest } from 'fastest-levenshtein';
import type { Adapter } from '../adapters/adapter.js';
import { ComfyUi } from '../adapters/comfyui.js';
import { Fal } from '../adapters/fal.js';
import { Replicate } from '../adapters/replicate.js';
import { readCatalogue, type Entry } from './catalogue.js';
import { Model } from './model.js';

const SETTINGS = { fal: 'FAL_KEY', replicate: 'REPLICATE_API_TOKEN', comfyui: 'COMFYUI_URL' };

/** The models that `generate` can run here. */
@Injectable()
export class Models {
  readonly all: Model[];
  private readonly entries: Entry[];
  private readonly adapters: Record<string, Adapter | undefined>;

  constructor({ generation: settings }: Config) {
    const { FAL_KEY, REPLICATE_API_TOKEN, COMFYUI_URL } = settings;
    this.adapters = {
      fal: FAL_KEY ? new Fal(FAL_KEY, settings.FAL_QUEUE_URL, settings.FAL_REST_URL) : undefined,
      replicate: REPLICATE_API_TOKEN ? new Replicate(REPLICATE_API_TOKEN, settings.REPLICATE_URL) : undefined,
      comfyui: COMFYUI_URL ? new ComfyUi(COMFYUI_URL) : undefined,
    } satisfies Record<Entry['provider'], unknown>;
    this.entries = readCatalogue(settings.RENDERHALL_MODELS);
    this.all = this.entries.flatMap((entry) => {
      const adapter = this.adapters[entry.provider];
      return adapter ? [new Model(entry, adapter)] : [];
    });
  }

  get(id: string): Model {
    const model = this.all.find(({ entry }) => entry.id === id);
    if (model) return model;
    const known = this.entries.find((entry) => entry.id === id);
    if (known || this.all.length === 0) {
      const setting = known ? SETTINGS[known.provider] : `one of ${Object.values(SETTINGS).join(', ')}`;
      throw new AppError(
        'NOT_CONFIGURED',
        `${known ? id : 'generate'} needs a provider. The operator has to set ${setting}.`,
      );
    }
    const nearest = closest(
      id,
      this.all.map(({ entry }) => entry.id),
    );
    return refuse(`model is "${id}", which is not in this server’s list_models. The nearest is "${nearest}".`);
  }

  /** For a request that was sent, even if its model has left the catalogue since. */
  adapter(provider: string): Adapter {
    const adapter = this.adapters[provider];
    if (adapter) return adapter;
    throw new AppError('NOT_CONFIGURED', `The request was sent to ${provider}, which is no longer set up.`);
  }
}
