import { MOST } from '../limits.js';
import { refuseOverLimit } from '../plan/refuse.js';

/** The marks of the lists and quotes that a line opens, unless it is only a rule across the page. */
const OPENING = /^(?![- ]+$|[* ]+$)(?: *(?:>|[-+*] |\d{1,9}[.)] )){1,200}/gm;
/** The line under a table's header. */
const TABLE_RULE = /^[-|:> \t]+$/;

const countOf = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** A level for each two columns of the widest opening. One that is indented far past the one before is code. */
function levelsOf(markdown: string): number {
  let [last, widest] = [0, 0];
  for (const [opening] of markdown.replaceAll('\t', '    ').matchAll(OPENING)) {
    if (opening.search(/\S/) < last + 8) last = opening.length;
    widest = Math.max(widest, last);
  }
  return widest / 2;
}

/** Refuses what the parser would overflow its stack on, or take quadratic time or memory for. */
export function checkShape(markdown: string, name: string): void {
  const over = (most: number, what: string) =>
    refuseOverLimit(`${name} is over the limit of ${most} ${what}. Break it up.`);
  const [lines, levels] = [countOf(markdown, /\n/g), levelsOf(markdown)];
  if (lines > MOST.textLines) over(MOST.textLines, 'lines');
  if (levels > MOST.markdownLevels) over(MOST.markdownLevels, 'levels of lists and quotes');
  if (lines * levels > MOST.nestedLines) over(MOST.nestedLines, 'lines times levels of lists and quotes');
  let cells = 0;
  for (const paragraph of markdown.split(/\n[ \t]*\n/)) {
    if (countOf(paragraph, /[*_[~`]/g) > MOST.markdownMarks) over(MOST.markdownMarks, 'Markdown marks in a paragraph');
    // A short row is filled up to the width of its table.
    const rows = paragraph.split('\n');
    cells +=
      rows.length * rows.reduce((most, row) => Math.max(most, TABLE_RULE.test(row) ? countOf(row, /\|/g) : 0), 0);
  }
  if (cells > MOST.tableCells) over(MOST.tableCells, 'cells in tables');
}
