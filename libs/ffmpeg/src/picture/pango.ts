import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Card, Range } from '@renderhall/timeline';
import escape from 'escape-html';
import { z } from 'zod';
import { run, type Workspace } from '../run.js';
import type { Typeface } from './fonts.js';

const PANGO_UNITS = 1024;

const Layout = z.object({
  output: z.object({ width: z.number(), height: z.number(), 'is-wrapped': z.boolean(), 'unknown-glyphs': z.number() }),
});

export const paddingOf = (size: number) => ({ x: Math.round(size * 0.42), y: Math.round(size * 0.16) });

/** The text once for each of `words`, with that word coloured. */
export function markupOf(
  { text, highlight, laterLines, weight }: Card,
  words: (Range | undefined)[],
  { families }: Typeface,
): string {
  const plain = (from?: number, to?: number) =>
    escape(text.slice(from, to).replaceAll(/[^\P{Cc}\n\t]|[\ufffe\uffff]/gu, ''));
  const lineEnd = laterLines && !highlight ? text.indexOf('\n') : -1;
  const rows = words.map((word) =>
    word && highlight
      ? `${plain(0, word.from)}<span color="${highlight.color}">${plain(word.from, word.to)}</span>${plain(word.to)}`
      : laterLines && lineEnd > 0
        ? `${plain(0, lineEnd)}<span size="${Math.round(laterLines * 100)}%" weight="400">${plain(lineEnd)}</span>`
        : plain(),
  );
  return `<span font_family="${escape(families)}" weight="${weight}" insert_hyphens="false">${rows.join('\n\n')}</span>`;
}

/** Measures the markup in the file `text`. With `draw`, it also leaves it in `text.png`. */
export async function typeset(
  card: Card,
  size: number,
  width: number,
  draw: boolean,
  { env }: Typeface,
  workspace: Workspace,
) {
  const padding = paddingOf(size);
  const args = [
    '-q --markup --pixels --hinting=none --antialias=gray --background=transparent --wrap=word-char'.split(' '),
    [`--font=${size}`, `--foreground=${card.color}`, `--align=${card.align}`],
    [`--width=${Math.max(1, Math.ceil(width))}`, `--margin=${padding.y} ${padding.x}`],
    ['--serialize-to=layout.json', ...(draw ? ['--output=text.png'] : []), 'text'],
  ];
  await run('pango-view', args.flat(), workspace, { env });
  const { output } = Layout.parse(JSON.parse(await readFile(join(workspace.dir, 'layout.json'), 'utf8')));
  return {
    width: Math.ceil(output.width / PANGO_UNITS),
    height: Math.ceil(output.height / PANGO_UNITS),
    isWrapped: output['is-wrapped'],
    missingGlyphs: output['unknown-glyphs'] > 0,
  };
}
