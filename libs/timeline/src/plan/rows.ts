import { closest } from 'fastest-levenshtein';
import type { Limits } from '../media.js';
import { formatPath, parseArguments } from '../schema/parse.js';
import { RenderRequest, type EditRequest } from '../schema/requests.js';
import { columnName, columnsIn, fill, type Row } from '../schema/variants.js';
import { checkRequest } from './check.js';
import { rowsOfCsv } from './csv.js';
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
  const rows =
    typeof variants === 'string'
      ? rowsOfCsv(csv!.name, sources.text(variants, 'variants'))
      : variants.map((row) => Object.fromEntries(Object.entries(row).map(([name, cell]) => [columnName(name), cell])));
  if (rows.length > limits.variants) {
    refuseOverLimit(`variants has ${rows.length} rows, and the limit is ${limits.variants}. Render them in parts.`);
  }
  let isVaried = false;
  mapTexts(template, (text, path) => {
    for (const column of columnsIn(text)) {
      isVaried = true;
      const lacking = rows.findIndex((row) => !Object.hasOwn(row, column));
      if (lacking < 0) continue;
      const columns = Object.keys(rows[lacking]!);
      const hint =
        columns.length > 0
          ? `The nearest is "${closest(column, columns)}", of: ${columns.slice(0, 30).join(', ')}.`
          : '';
      refuse(
        `${formatPath(path)} uses {{${column}}}, but ${csv?.name ?? `variants[${lacking}]`} has no such column. ${hint}`,
      );
    }
    return text;
  });
  if (!isVaried) refuse('variants would all be the same. Write {{column}} in a text, a source or an output’s name.');
  return rows;
}

/** The request for one row, checked like any other. A layer that the row leaves blank is left out. */
export function variantOf(
  { variants: _, ...template }: RenderRequest,
  rows: Row[],
  index: number,
  limits: Limits,
): EditRequest {
  const { timeline, outputs = [{}] } = mapTexts(template, (text) => fill(text, rows[index] ?? {}));
  for (const owner of [timeline, ...timeline.scenes]) {
    owner.layers &&= owner.layers.filter((layer) => layer.text !== '' && layer.source !== '');
  }
  const named = outputs.map((output, at) => {
    const given = template.outputs?.[at] ?? {};
    const name = nameOf(given.name ?? (outputs.length > 1 ? `render-${at + 1}` : 'render'), rows, index);
    return { ...output, format: formatOf(given), name };
  });
  const job = { tool: 'render', request: parseArguments(RenderRequest, { timeline, outputs: named }) } as const;
  checkRequest(job, limits);
  return job;
}

/** A name that no other row has, and that is a file's whatever its cells hold. */
function nameOf(template: string, rows: Row[], index: number): string {
  const [, stem = '', extension = ''] = /^(.*?)(\.[a-z]\w{1,3})?$/is.exec(template) ?? [];
  const stemOf = (row: Row = {}) =>
    fill(stem, row)
      .replaceAll(/[/\\\p{Cc}]|\.(?=\w{3,4}$)/gu, '-')
      .slice(0, MAX_NAME_CHARACTERS)
      .toWellFormed()
      .trim();
  const own = stemOf(rows[index]);
  const isShared = !own || rows.some((row, at) => at !== index && stemOf(row).toLowerCase() === own.toLowerCase());
  const number = String(index + 1).padStart(String(rows.length).length, '0');
  return (isShared ? `${own || 'render'}-${number}` : own) + extension;
}

function mapTexts<T>(value: T, replace: (text: string, path: PropertyKey[]) => string, path: PropertyKey[] = []): T {
  if (typeof value === 'string') return replace(value, path) as T;
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((item: unknown, index) => mapTexts(item, replace, [...path, index])) as T;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, mapTexts(item, replace, [...path, key])]),
  ) as T;
}
