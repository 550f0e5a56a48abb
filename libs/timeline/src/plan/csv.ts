import { CsvError, parse } from 'csv-parse/sync';
import { columnName, type Row } from '../schema/variants.js';
import { refuse } from './refuse.js';

const DELIMITERS = [',', ';', '\t'];
const MOST_TITLE_LINES = 10;

/** Some spreadsheets save a title above the table, so it starts at the first line that has the wanted columns. */
function headerOffset(csv: string, wanted: string[]): number {
  const isHeader = ([line]: RegExpExecArray) => {
    const cells = line.split(/[,;\t"]/).map(columnName);
    return wanted.every((column) => cells.includes(column));
  };
  return csv.matchAll(/.+/g).take(MOST_TITLE_LINES).find(isHeader)?.index ?? 0;
}

/** A CSV's rows. Its delimiter is the one that Excel's `sep=` line names, else the one that its header has most of. */
export function rowsOfCsv(name: string, csv: string, wanted: string[]): Row[] {
  const [, named, rest = ''] = /^(?:sep=(.)\r?\n)?([^]*)/.exec(csv) ?? [];
  const body = rest.slice(headerOffset(rest, wanted));
  const header = /^\s*((?:"[^"]*"|[^"\r\n])*)/.exec(body.slice(0, 20_000))?.[1]?.replaceAll(/"[^"]*"/g, '') ?? '';
  const delimiter = named ?? DELIMITERS.toSorted((a, b) => header.split(b).length - header.split(a).length)[0];
  let records: string[][];
  try {
    const lenient = { relax_quotes: true, relax_column_count: true, skip_records_with_empty_values: true };
    records = parse(body, { delimiter, record_delimiter: ['\r\n', '\n', '\r'], trim: true, ...lenient });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    refuse(`${name} is not valid CSV. ${error.message.slice(0, 200)}.`);
  }
  const [names = [], ...lines] = records;
  const columns = names.map(columnName);
  const twin = columns.find((column, index) => column && columns.indexOf(column) < index);
  if (twin) refuse(`${name} has two columns named "${twin}". Rename one.`);
  if (lines.length === 0) refuse(`${name} has no rows. It needs a line of column names, and then a line for each.`);
  return lines.map((cells, index) => {
    if (cells.slice(columns.length).some(Boolean)) {
      refuse(
        `Row ${index + 1} of ${name} has more cells than there are columns. Put quotes around a cell with "${delimiter}" in it.`,
      );
    }
    return Object.fromEntries(columns.flatMap((column, at) => (column ? [[column, cells[at] ?? '']] : [])));
  });
}
