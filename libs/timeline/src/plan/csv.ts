import { CsvError, parse } from 'csv-parse/sync';
import { MOST } from '../limits.js';
import { columnName, type Row } from '../schema/variants.js';
import { refuse, refuseOverLimit } from './refuse.js';

const DELIMITERS = [',', ';', '\t'];
const MOST_TITLE_LINES = 10;
/** Enough to tell a header and its delimiter by. */
const HEADER_CHARACTERS = 20_000;

/** Some spreadsheets save a title above the table, so it starts at the first line that has the wanted columns. */
function headerOffset(csv: string, wanted: string[]): number {
  const isHeader = ([line]: RegExpExecArray) => {
    const cells = new Set(
      line
        .slice(0, HEADER_CHARACTERS)
        .split(/[,;\t"]/)
        .map(columnName),
    );
    return wanted.every((column) => cells.has(column));
  };
  return csv.matchAll(/.+/g).take(MOST_TITLE_LINES).find(isHeader)?.index ?? 0;
}

/** The delimiter that the header has most of. */
function delimiterOf(table: string): string {
  const [header = ''] = /^\s*(?:"[^"]*"|[^"\r\n])*/.exec(table.slice(0, HEADER_CHARACTERS)) ?? [];
  const bare = header.trimStart().replaceAll(/"[^"]*"/g, '');
  return DELIMITERS.toSorted((a, b) => bare.split(b).length - bare.split(a).length)[0] ?? ',';
}

function recordsOf(name: string, table: string, delimiter: string): string[][] {
  // A spreadsheet may save a million empty rows after the table.
  let end = table.length;
  while (end > 0 && `${delimiter}\r\n`.includes(table[end - 1]!)) end -= 1;
  const filled = table.slice(0, end);
  if (filled.split(/\r\n?|\n/, MOST.textLines + 1).length > MOST.textLines) {
    refuseOverLimit(`${name} is over the limit of ${MOST.textLines} lines. Render it in parts.`);
  }
  try {
    const lenient = { relax_quotes: true, relax_column_count: true, skip_records_with_empty_values: true };
    return parse(filled, { delimiter, record_delimiter: ['\r\n', '\n', '\r'], trim: true, ...lenient });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return refuse(`${name} is not valid CSV. ${error.message.slice(0, 200)}.`);
  }
}

/** Refuses a table whose rows would be too large to hold. */
export function checkTable(name: string, rows: number, columns: string[], mostRows: number): void {
  const over = (count: number, what: string, most: number, fix: string) =>
    count > most && refuseOverLimit(`${name} has ${count} ${what}, and the limit is ${most}. ${fix}`);
  over(rows, 'rows', mostRows, 'Render them in parts.');
  over(columns.length, 'columns', MOST.columns, 'Remove those that are not used.');
  for (const { length } of columns)
    over(length, 'characters in a column’s name', MOST.columnNameCharacters, 'Shorten it.');
}

/** A CSV's rows. Excel's `sep=` line may name its delimiter. */
export function rowsOfCsv(name: string, csv: string, wanted: string[], mostRows: number = MOST.textLines): Row[] {
  const [line = '', named] = /^sep=([^"\r\n])(?:\r\n?|\n)/.exec(csv) ?? [];
  const rest = csv.slice(line.length);
  // A model may wrap it in a Markdown fence, whose first line is skipped as a title.
  const table = rest.slice(headerOffset(rest, wanted)).replace(/[\r\n]```\s*$/, '');
  const delimiter = named ?? delimiterOf(table);
  const [header = [], ...records] = recordsOf(name, table, delimiter);
  const names = header.map(columnName);
  const columns = names.filter(Boolean);
  checkTable(name, records.length, columns, mostRows);
  const twin = columns.find((column, index) => columns.indexOf(column) < index);
  if (twin) refuse(`${name} has two columns named "${twin}". Rename one.`);
  if (records.length === 0) refuse(`${name} has no rows. It needs a line of column names, and then a line for each.`);

  const places = columns.map((column) => [column, names.indexOf(column)] as const);
  return records.map((cells, index) => {
    const row = `Row ${index + 1} of ${name}`;
    if (cells.slice(names.length).some(Boolean)) {
      refuse(`${row} has more cells than there are columns. Put quotes around a cell with "${delimiter}" in it.`);
    }
    if (cells.some(({ length }) => length > MOST.cellCharacters)) {
      refuseOverLimit(`${row} has a cell over the limit of ${MOST.cellCharacters} characters. Shorten it.`);
    }
    return Object.fromEntries(places.map(([column, at]) => [column, cells[at] ?? '']));
  });
}
