import { ASSET_COLUMN, type Row } from '@renderhall/timeline';
import { stringify } from 'csv-stringify/sync';
import type { RowResult } from './row-results.js';

/** A line for each output and each failed row, with the row's own cells. A spreadsheet opens it with no formula in it. */
export function manifestOf(rows: Row[], results: RowResult[]): string {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))].filter(
    (name) => !name.startsWith(ASSET_COLUMN),
  );
  const unused = (name: string): string => (columns.includes(name) ? unused(`${name}_`) : name);
  const header = [unused('row'), ...columns, ...['state', 'output', 'assetId', 'sha256', 'error'].map(unused)];
  const lines = results.flatMap(({ outputs, error }, index) => {
    const cells = [String(index + 1), ...columns.map((name) => rows[index]?.[name] ?? '')];
    if (error) return [[...cells, 'failed', '', '', '', error.message]];
    return outputs.map(({ name, id, sha256 }) => [...cells, 'succeeded', name, id, sha256, '']);
  });
  return stringify([header, ...lines], { bom: true, quoted: true, escape_formulas: true, record_delimiter: 'windows' });
}
