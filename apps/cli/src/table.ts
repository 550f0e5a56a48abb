const BYTES = new Intl.NumberFormat('en', { notation: 'compact', style: 'unit', unit: 'byte', unitDisplay: 'narrow' });

/** The compact form of a billion is B. */
export const bytes = (size: number) => BYTES.format(size).replace('BB', 'GB');

/** Names come from other people's files, so their control characters are kept from the terminal. */
export function table(rows: string[][]): string[] {
  const widths = rows[0]?.map((_, column) => Math.max(...rows.map((row) => row[column]!.length))) ?? [];
  const line = (row: string[]) => row.flatMap((cell, column) => (widths[column] ? [cell.padEnd(widths[column])] : []));
  return rows.map((row) =>
    line(row)
      .join('  ')
      .replace(/\p{Cc}/gu, ' ')
      .trimEnd(),
  );
}
