import { z } from 'zod';
import { Source, text } from './values.js';

export type Row = Record<string, string>;

/** A source that has placeholders is stored as a column of asset ids, whose name starts with this. */
export const ASSET_COLUMN = 'asset:';

const Cell = z.union([z.literal(''), text(100_000), z.number().transform(String)]);

export const Variants = z.union([z.array(z.record(text(200), Cell)).min(1), Source], {
  error: 'Use a list of rows such as [{"name": "Ada"}], or a CSV file as a source',
});

const PLACEHOLDER = /\{\{([^{}]+)\}\}/g;

export const columnName = (name: string): string => name.trim().normalize();

/** The columns that a text has placeholders for. */
export const columnsIn = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => columnName(name));

/** In one pass, so that a cell that looks like a placeholder stays as it is. */
export const fill = (template: string, row: Row): string =>
  template.replaceAll(PLACEHOLDER, (_, name: string) => row[columnName(name)] ?? '');
