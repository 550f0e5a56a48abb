import { AppError } from '@renderhall/errors';
import { closest, distance } from 'fastest-levenshtein';
import { z } from 'zod';

const MOST_PROBLEMS = 5;
/** Larger arguments could have half a million problems, so they are read only up to their first. */
const LARGE_CHARACTERS = 100_000;

/** Names that callers bring from other tools, where the nearest spelling would mislead. */
const SYNONYMS: Record<string, string[]> = {
  source: ['src', 'file', 'path', 'url', 'input', 'image', 'video', 'asset', 'assetId'],
  scenes: ['clips', 'tracks'],
  layers: ['overlays', 'text'],
  from: ['start', 'in', 'offset'],
  to: ['end', 'out'],
  duration: ['length', 'end'],
  background: ['color', 'backgroundColor'],
  fontFamily: ['font'],
  fontSize: ['size'],
  audio: ['music'],
};

/** `scenes[2].from`. A path leaves out the `timeline` argument that it is inside. */
export function formatPath(path: readonly PropertyKey[]): string {
  return z.core.toDotPath(path[0] === 'timeline' && path.length > 1 ? path.slice(1) : path);
}

/** Parses a tool's arguments, or refuses them with each problem's path and its fix. */
export function parseArguments<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const abortEarly = (JSON.stringify(input) ?? '').length > LARGE_CHARACTERS;
  const context: z.core.ParseContextInternal<z.core.$ZodIssue> = { reportInput: true, abortEarly };
  const parsed = schema.safeParse(input, context);
  if (parsed.success) return parsed.data;
  // A misspelt name comes first, since it explains why the right one is missing.
  const problems = parsed.error.issues
    .toSorted((a, b) => Number(b.code === 'unrecognized_keys') - Number(a.code === 'unrecognized_keys'))
    .slice(0, MOST_PROBLEMS)
    .map((issue) => explain(issue, schema));
  const rest = parsed.error.issues.length - problems.length;
  throw new AppError('INVALID_ARGUMENT', [...problems, ...(rest > 0 ? [`And ${rest} more.`] : [])].join('\n'));
}

function explain(issue: z.core.$ZodIssue, root: z.ZodType): string {
  const path = formatPath(issue.path) || 'The arguments';
  if (issue.code === 'unrecognized_keys') {
    const names = namesAt(root, issue.path);
    const unknown = issue.keys.slice(0, MOST_PROBLEMS).map((key) => key.slice(0, 60));
    const lines = unknown.map((key) => `${formatPath([...issue.path, key])} is unknown. ${suggest(key, names)}`);
    return lines.join('\n');
  }
  if (issue.input === undefined) return `${path} is missing.`;
  const given = `${path} is ${show(issue.input, issue.path)}.`;
  if (issue.code === 'invalid_value') return `${given} Use ${issue.values.map(String).join(', ')}.`;
  return `${given} ${issue.message.replace(/^Invalid input: expected (\w+).*/, 'It must be of type $1').replace(/\.?$/, '.')}`;
}

function show(value: unknown, path: readonly PropertyKey[]): string {
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (typeof value === 'object' && value !== null) return 'an object';
  // A file's inline data stays out of messages, and so out of logs.
  if (typeof value === 'string' && (value.length > 60 || path.at(-1) === 'data')) return `${value.length} characters`;
  return JSON.stringify(value);
}

function suggest(key: string, names: string[]): string {
  if (names.length === 0) return 'Remove it.';
  const synonym = names.find((name) => SYNONYMS[name]?.includes(key));
  const nearest = synonym ?? closest(key, names);
  const isNear = synonym !== undefined || distance(key, nearest) <= Math.ceil(key.length / 3);
  return isNear ? `Did you mean "${nearest}"?` : `The nearest is "${nearest}", of: ${names.join(', ')}.`;
}

function namesAt(schema: unknown, path: readonly PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return namesAt(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return namesAt(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return [];
  return path.length === 0 ? Object.keys(schema.shape) : namesAt(schema.shape[String(path[0])], path.slice(1));
}
