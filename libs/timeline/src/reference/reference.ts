import { ERRORS } from '@renderhall/errors';
import { z } from 'zod';
import { MOST } from '../limits.js';
import { WARNINGS } from '../media.js';
import { Color, Duration, Extent, Language, Offset, Position, Source, Time } from '../schema/values.js';
import { LIMIT_NOTES } from './limit-notes.js';
import { SECTIONS } from './notes.js';

const NAMED = new Map<unknown, string>([
  [Time, 'time'],
  [Duration, 'time'],
  [Offset, 'length'],
  [Extent, 'length'],
  [Color, 'colour'],
  [Source, 'source'],
  [Language, 'text'],
  [Position, 'position'],
  ...Object.entries(SECTIONS).map(([name, { schema }]): [unknown, string] => [
    schema,
    `[${name}](#${name.toLowerCase()})`,
  ]),
]);

const code = (value: unknown) => `\`${String(value)}\``;
const table = (rows: string[][]) =>
  [rows[0] ?? [], rows[0]?.map(() => '---') ?? [], ...rows.slice(1)].map((row) => `| ${row.join(' | ')} |`).join('\n');

function typeOf(schema: z.core.$ZodType): string {
  const named = NAMED.get(schema);
  if (named) return named;
  if (schema instanceof z.ZodOptional) return typeOf(schema.unwrap());
  if (schema instanceof z.ZodEnum) return schema.options.map(code).join(', ');
  if (schema instanceof z.ZodLiteral) return code(schema.value);
  if (schema instanceof z.ZodNumber) return `${schema.minValue} to ${schema.maxValue}`;
  if (schema instanceof z.ZodString) return `text, up to ${schema.maxLength}`;
  if (!(schema instanceof z.ZodArray)) return schema._zod.def.type;
  const { maxItems } = z.toJSONSchema(schema, { io: 'input' });
  return `list of ${typeOf(schema.element)}${maxItems ? `, up to ${maxItems}` : ''}`;
}

/** docs/reference.md. `npm run docs` writes it, and a test fails when it is out of date. */
export function reference(): string {
  const objects = Object.entries(SECTIONS).map(([title, { schema, notes }]) => {
    const rows = Object.entries<z.ZodType>(schema.shape).map(([name, field]) => {
      const [fallback = '', meaning = ''] = (notes as Record<string, string[]>)[name] ?? [];
      return [code(name), typeOf(field), field instanceof z.ZodOptional ? fallback : 'required', meaning];
    });
    return `## ${title}\n\n${table([['Field', 'Type', 'Default', 'Meaning'], ...rows])}`;
  });
  const types = [
    ['Type', 'Is'],
    ['time', 'Seconds, or a string such as `"1:41:02.5"`.'],
    ['length', 'Pixels, or a string such as `"12%"`.'],
    ['colour', 'A CSS name, hex, `rgb()` or `hsl()`.'],
    ['source', 'An asset id, the `id` or `name` of a file in the same call, or an `https` URL.'],
    ['position', `${Position.out.options.map(code).join(', ')}.`],
  ];
  const limits = Object.entries(LIMIT_NOTES).map(([name, meaning]) => [
    MOST[name as keyof typeof MOST].toLocaleString('en'),
    meaning,
  ]);
  const warnings = Object.entries(WARNINGS).map(([name, meaning]) => [code(name), meaning]);
  const errors = Object.entries(ERRORS).map(([name, { meaning, retryable }]) => [
    code(name),
    meaning,
    retryable ? 'yes' : 'no',
  ]);
  return [
    '# Reference',
    'Every field of a timeline and an output, generated from the schemas. [The authoring guide](authoring.md) shows them in use.',
    table(types),
    ...objects,
    '## Limits',
    'These are fixed, as are the ranges above. [Settings](settings.md) has the limits on bytes, pixels, length, scenes, speech and rows. Going over one gives `LIMIT_EXCEEDED`.',
    table([['At most', 'What'], ...limits]),
    `## Warnings\n\n${table([['Code', 'Meaning'], ...warnings])}`,
    `## Errors\n\n${table([['Code', 'Meaning', 'Trying again can help'], ...errors])}\n`,
  ].join('\n\n');
}
