import { z } from 'zod';
import { MOST } from '../limits.js';
import { Source, text } from './values.js';

export type Row = Record<string, string>;

/** A source that has placeholders is stored as a column of asset ids, whose name starts with this. */
export const ASSET_COLUMN = 'asset:';

const Cell = z.union([z.literal(''), text(MOST.cellCharacters), z.number().transform(String)]);

export const Variants = z.union(
  [
    z
      .array(z.record(text(MOST.columnNameCharacters), Cell))
      .min(1)
      .max(MOST.textLines),
    Source,
  ],
  {
    error: 'Use a list of rows such as [{"name": "Ada"}], or a CSV file as a source',
  },
);

const PLACEHOLDER = /\{\{([^{}]{1,250})\}\}/g;

/** An overlong name is left as it is, to be refused: normalising a long run of accents takes quadratic time. */
export const columnName = (name: string): string => (name.length > 1000 ? name : name.trim().normalize());

/** The columns that a text has placeholders for. */
export const columnsIn = (template: string): string[] =>
  [...template.matchAll(PLACEHOLDER)].map(([, name = '']) => columnName(name));

/** In one pass, so that a cell that looks like a placeholder stays as it is. */
export const fill = (template: string, row: Row): string =>
  template.replaceAll(PLACEHOLDER, (_, name: string) => row[columnName(name)] ?? '');
