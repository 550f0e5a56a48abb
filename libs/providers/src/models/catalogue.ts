import { readFileSync } from 'node:fs';
import { parse, printParseErrorCode, type ParseError } from 'jsonc-parser';
import { decode } from 'whatwg-encoding';
import { z } from 'zod';
import { BUILT_IN } from './built-in.js';
import { namesIn } from './template.js';

const Name = z.string().regex(/^\w+$/);

const Input = z.strictObject({
  kind: z.enum(['image', 'video', 'audio']),
  description: z.string().optional(),
  required: z.boolean().default(false),
  /** Above 1, the model takes a list. */
  max: z.int().min(1).default(1),
});

const Fields = z.strictObject({
  id: z.string().regex(/^[\w./-]{1,100}$/),
  kind: z.enum(['video', 'image', 'audio']),
  provider: z.enum(['fal', 'replicate', 'comfyui']),
  description: z.string().default(''),
  /** The provider's own name for it. A ComfyUI workflow has none. */
  model: z
    .string()
    .regex(/^[\w./:-]*$/)
    .default(''),
  price: z.strictObject({ usd: z.number().min(0), per: z.enum(['request', 'second']) }).optional(),
  inputs: z.record(Name, Input).default({}),
  /** A JSON Schema for each. */
  params: z.record(Name, z.looseObject({})).default({}),
  /** What the provider is sent, with placeholders for the prompt, inputs and params. */
  request: z.looseObject({}),
});

const Entry = Fields.superRefine(({ provider, model, price, inputs, params, request }, context) => {
  const names = ['prompt', ...Object.keys(inputs), ...Object.keys(params)];
  const used = namesIn(request);
  const problems = [
    provider !== 'comfyui' && !model && 'Give the provider’s name for it as model.',
    price?.per === 'second' &&
      !params['duration']?.['default'] &&
      'A price per second needs a duration param with a default.',
    new Set(names).size < names.length && 'Inputs, params and the prompt need different names.',
    ...used.map(
      (name) => !names.includes(name) && name !== 'random' && `request uses {{${name}}}, which is no input or param.`,
    ),
    // A duration that was charged for but never sent would make the price a fiction.
    ...names.slice(1).map((name) => !used.includes(name) && `request does not use {{${name}}}.`),
  ];
  for (const message of problems) if (message) context.addIssue({ code: 'custom', message });
});
export type Entry = z.output<typeof Entry>;
export type WrittenEntry = z.input<typeof Entry>;

const Catalogue = z.strictObject({
  /** Whether the built-in models are offered too. One of the same id here takes a built-in one's place. */
  builtIn: z.boolean().default(false),
  models: z.array(Entry).refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'Two have the same id.'),
});

/** The operator's catalogue, or else the built-in one. A mistake in it stops the boot. */
export function readCatalogue(path: string | undefined): Entry[] {
  const builtIn = BUILT_IN.map((entry) => Entry.parse(entry));
  if (!path) return builtIn;
  const [text, errors] = [decode(readFileSync(path), 'UTF-8'), [] as ParseError[]];
  const parsed = Catalogue.safeParse(parse(text, errors, { allowTrailingComma: true }));
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw new Error(`RENDERHALL_MODELS: ${path}:${line} is not valid JSON (${printParseErrorCode(errors[0].error)}).`);
  }
  if (!parsed.success) throw new Error(`RENDERHALL_MODELS: ${path} has mistakes:\n${z.prettifyError(parsed.error)}`);
  const { models } = parsed.data;
  return [...models, ...builtIn.filter(({ id }) => parsed.data.builtIn && !models.some((own) => own.id === id))];
}
