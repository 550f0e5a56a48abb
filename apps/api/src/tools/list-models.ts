import { Injectable } from '@nestjs/common';
import { KINDS, Models, Voices, type Listing } from '@renderhall/providers';
import { z } from 'zod';
import { READS, structured, type Tool } from '../mcp/tool.js';

const ModelView = z.object({
  id: z.string(),
  kind: z.string(),
  provider: z.string(),
  description: z.string(),
  price: z.object({ usd: z.number(), per: z.string() }).nullable().describe('Null until the operator sets it.'),
  inputs: z.looseObject({}).optional(),
  params: z.looseObject({}).optional().describe('A JSON Schema.'),
});

@Injectable()
export class ListModels implements Tool {
  readonly name = 'list_models';
  readonly title = 'List models and voices';
  readonly description =
    'The models for generate and the voices for speak and narration that this server has, with prices, inputs and params.';
  readonly annotations = READS;
  readonly input = z.strictObject({
    kind: z.enum(KINDS).optional().describe('Voices are speech.'),
    query: z.string().max(200).optional().describe('Text in the id, provider or description.'),
  });
  readonly output = z.object({ models: z.array(ModelView) });
  private readonly all: Listing[];

  constructor(models: Models, { all: voices, transcriber }: Voices) {
    this.all = [...models.all.map(({ listing }) => listing), ...voices, ...(transcriber ? [transcriber.listing] : [])];
  }

  run({ kind, query = '' }: z.output<typeof this.input>) {
    const matches = ({ id, provider, description }: Listing) =>
      `${id} ${provider} ${description}`.toLowerCase().includes(query.toLowerCase());
    const models = this.all.filter((model) => (kind ?? model.kind) === model.kind && matches(model));
    return Promise.resolve(structured({ models: models.map((model) => ModelView.parse(model)) }));
  }
}
