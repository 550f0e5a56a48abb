import { randomInt } from 'node:crypto';
import { refuse, type GenerateRequest, type Sources } from '@renderhall/timeline';
import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import { closest } from 'fastest-levenshtein';
import type { Adapter } from '../adapters/adapter.js';
import { costOf, type Listing } from '../price.js';
import type { Entry } from './catalogue.js';
import { filled } from './template.js';

/** What the probe calls each kind of file. */
const MEDIA_KINDS = { image: 'still', video: 'video', audio: 'audio' } as const;

/** A request that has been checked and priced, with the model's defaults filled in. */
export type Order = { usd: number; params: Record<string, unknown>; inputs: [name: string, sources: string[]][] };

const ajv = new Ajv({ useDefaults: true, strictTypes: false });

/** A catalogue entry whose provider is set up. */
export class Model {
  readonly listing: Listing;
  private readonly validate: ValidateFunction;

  constructor(
    readonly entry: Entry,
    readonly adapter: Adapter,
  ) {
    const { id, kind, provider, description, inputs } = entry;
    const price = entry.price ?? (provider === 'comfyui' ? ({ usd: 0, per: 'request' } as const) : null);
    const params = { type: 'object', properties: entry.params, additionalProperties: false };
    this.listing = { id, kind, provider, description, price, inputs, params };
    this.validate = ajv.compile(params);
  }

  /** Refuses all that can be refused before anything is spent. Inputs that `sources` does not know yet pass. */
  order(request: GenerateRequest, sources: Sources): Order {
    const params = structuredClone(request.params ?? {});
    if (!this.validate(params)) refuse(this.explain(this.validate.errors![0]!));
    const inputs = Object.entries(request.inputs ?? {}).map(([name, given]): Order['inputs'][number] => [
      name,
      [given].flat(),
    ]);
    for (const [name, given] of inputs) {
      const { kind, max } =
        new Map(Object.entries(this.entry.inputs)).get(name) ?? refuse(this.unknown('inputs', name));
      if (given.length > max) refuse(`inputs.${name} has ${given.length} files, and ${this.entry.id} takes ${max}.`);
      for (const id of given) if (sources.find(id)) sources.get(id, `inputs.${name}`, MEDIA_KINDS[kind]);
    }
    for (const [name, { required, kind }] of Object.entries(this.entry.inputs)) {
      if (required && !request.inputs?.[name])
        refuse(`inputs.${name} is missing. ${this.entry.id} needs this ${kind}.`);
    }
    const units = this.listing.price?.per === 'second' ? Number(params['duration']) : 1;
    if (!(units > 0)) refuse('params.duration must be a number of seconds above 0.');
    return { usd: costOf(this.listing, units), params, inputs };
  }

  /** What the provider is sent. `uploaded` has each input's files as the provider knows them. */
  requestFor(prompt: string, { params }: Order, uploaded: Order['inputs']): object {
    const files = uploaded.map(([name, all]) => [name, this.entry.inputs[name]!.max > 1 ? all : all[0]] as const);
    return filled(this.entry.request, {
      random: randomInt(2 ** 31),
      ...params,
      ...Object.fromEntries(files),
      prompt,
    }) as object;
  }

  private explain({ instancePath, keyword, params, message }: ErrorObject): string {
    if (keyword === 'additionalProperties' && !instancePath)
      return this.unknown('params', String(params['additionalProperty']));
    const allowed = keyword === 'enum' && `must be one of ${JSON.stringify(params['allowedValues'])}`;
    return `params${instancePath.replaceAll('/', '.')} ${allowed || message} for ${this.entry.id}.`;
  }

  private unknown(group: 'inputs' | 'params', name: string): string {
    const names = Object.keys(this.entry[group]);
    const fix =
      names.length > 0 ? `The nearest is "${closest(name, names)}", of: ${names.join(', ')}.` : 'It has none.';
    return `${group}.${name} is unknown to ${this.entry.id}. ${fix}`;
  }
}
