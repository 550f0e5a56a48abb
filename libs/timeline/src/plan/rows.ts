import { closest } from 'fastest-levenshtein';
import { MOST, type Limits } from '../limits.js';
import { formatPath, parseArguments } from '../schema/parse.js';
import { RenderRequest, type EditRequest } from '../schema/requests.js';
import { ASSET_COLUMN, columnName, columnsIn, fill, type Row } from '../schema/variants.js';
import { checkRequest } from './check.js';
import { checkTable, rowsOfCsv } from './csv.js';
import { formatOf } from './outputs.js';
import { refuse, refuseOverLimit } from './refuse.js';
import type { Sources } from './sources.js';

const MAX_NAME_CHARACTERS = 150;

/** A request's rows, each with every column that it uses. Nothing, if it has none or its CSV is not known yet. */
export function rowsOf({ tool, request }: EditRequest, sources: Sources, limits: Limits): Row[] | undefined {
  if (tool !== 'render' || request.variants === undefined) return undefined;
  const { variants, ...template } = request;
  const csv = typeof variants === 'string' ? sources.find(variants) : undefined;
  if (typeof variants === 'string' && !csv) return undefined;
  const uses = usesIn(template);
  const rows =
    typeof variants === 'string'
      ? rowsOfCsv(csv!.name, sources.text(variants, 'variants'), [...uses.keys()], limits.variants)
      : tidied(variants, limits);
  checkColumns(uses, JSON.stringify(template).length, rows, csv?.name);
  return rows;
}

function tidied(given: Row[], limits: Limits): Row[] {
  const rows = given.map((row) =>
    Object.entries(row)
      .map(([name, cell]) => [columnName(name), cell] as const)
      .filter(([name]) => name),
  );
  const columns = new Set(rows.flat().map(([name]) => name));
  checkTable(
    'variants',
    rows.length,
    [...columns].filter((name) => !name.startsWith(ASSET_COLUMN)),
    limits.variants,
  );
  return rows.map((row) => Object.fromEntries(row));
}

/** For each column, where it is first used and how often. */
type Uses = Map<string, { path: string; count: number }>;

function usesIn(template: RenderRequest): Uses {
  const uses: Uses = new Map();
  mapTexts(template, (text, at) => {
    for (const column of columnsIn(text)) {
      const { path = formatPath(at), count = 0 } = uses.get(column) ?? {};
      uses.set(column, { path, count: count + 1 });
    }
    return text;
  });
  return uses;
}

function checkColumns(uses: Uses, templateLength: number, rows: Row[], csvName: string | undefined): void {
  if (uses.size === 0)
    refuse('variants would all be the same. Write {{column}} in a text, a source or an output’s name.');
  let characters = templateLength * rows.length;
  for (const [column, { path, count }] of uses) {
    for (const [index, row] of rows.entries()) {
      if (Object.hasOwn(row, column)) characters += count * row[column]!.length;
      else
        refuse(
          `${path} uses {{${column}}}, but ${csvName ?? `variants[${index}]`} has no such column. ${hint(column, row)}`,
        );
    }
  }
  if (characters > MOST.variantCharacters) {
    refuseOverLimit(
      `Filled in, the variants have ${characters} characters, and the limit is ${MOST.variantCharacters}. Render them in parts.`,
    );
  }
}

function hint(column: string, row: Row): string {
  const columns = Object.keys(row);
  return columns.length > 0
    ? `The nearest is "${closest(column, columns)}", of: ${columns.slice(0, 30).join(', ')}.`
    : 'It has none.';
}

/** Gives the request for each row, checked like any other. A layer that a row leaves blank is left out. */
export function variantsOf(
  { variants: _, ...template }: RenderRequest,
  rows: Row[],
  limits: Limits,
): (index: number) => EditRequest {
  const given = template.outputs ?? [{}];
  const names = given.map(({ name }, at) => namesOf(name ?? (given.length > 1 ? `render-${at + 1}` : 'render'), rows));
  return (index) => {
    const { timeline, outputs = [{}] } = mapTexts(template, (text) => fill(text, rows[index] ?? {}));
    for (const owner of [timeline, ...timeline.scenes]) {
      owner.layers &&= owner.layers.filter((layer) => layer.text !== '' && layer.source !== '');
    }
    const named = outputs.map((output, at) => ({
      ...output,
      format: formatOf(given[at] ?? {}),
      name: names[at]?.[index],
    }));
    const job = { tool: 'render', request: parseArguments(RenderRequest, { timeline, outputs: named }) } as const;
    checkRequest(job, limits);
    return job;
  };
}

/** For each row, a name that no other has, and that is a file's whatever its cells hold. */
function namesOf(template: string, rows: Row[]): string[] {
  const [, stem = '', extension = ''] = /^(.*?)(\.[a-z]\w{1,3})?$/is.exec(template) ?? [];
  const stems = rows.map((row) =>
    fill(stem, row)
      .slice(0, MAX_NAME_CHARACTERS)
      .toWellFormed()
      .replaceAll(/[/\\\p{Cc}]|\.(?=\w{3,4}$)/gu, '-')
      .trim(),
  );
  const alike = Map.groupBy(stems, (each) => each.toLowerCase());
  const digits = String(rows.length).length;
  const numbered = (index: number) => `${stems[index] || 'render'}-${String(index + 1).padStart(digits, '0')}`;
  const reserved = new Set(stems.map((_, index) => numbered(index).toLowerCase()));
  const isFree = (name: string) => name && alike.get(name)?.length === 1 && !reserved.has(name);
  return stems.map((own, index) => (isFree(own.toLowerCase()) ? own : numbered(index)) + extension);
}

function mapTexts<T>(value: T, replace: (text: string, path: PropertyKey[]) => string, path: PropertyKey[] = []): T {
  if (typeof value === 'string') return replace(value, path) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown, index) => mapTexts(item, replace, [...path, index])) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapTexts(item, replace, [...path, key])]),
  ) as T;
}
