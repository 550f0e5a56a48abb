import type { LocalFile } from '@renderhall/mcp-files';
import { columnsIn, fill, rowsOfCsv, Variants, type Row, type SourceUse } from '@renderhall/timeline';
import { readFile } from 'node:fs/promises';
import { decode } from 'whatwg-encoding';

/** The server reads no larger a CSV. */
const MAX_CSV_BYTES = 16e6;

/** What each source with placeholders becomes in each row of the variants, or of their CSV if that is a local file. */
export async function rowSources(
  templates: Map<string, SourceUse>,
  variants: unknown,
  csv?: LocalFile,
): Promise<Map<string, SourceUse>> {
  const rows = csv ? await rowsIn(csv, [...templates.keys()].flatMap(columnsIn)) : Variants.safeParse(variants).data;
  if (!Array.isArray(rows)) return new Map();
  return new Map(rows.flatMap((row) => [...templates].map(([template, use]) => [fill(template, row), use] as const)));
}

/** A CSV that the server will refuse has none, and the server says why. */
async function rowsIn({ path, name, size }: LocalFile, columns: string[]): Promise<Row[]> {
  if (size > MAX_CSV_BYTES) return [];
  return readFile(path)
    .then((bytes) => rowsOfCsv(name, decode(bytes, 'UTF-8'), columns))
    .catch(() => []);
}
