import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { textDoesNotFit, type Card, type Range, type Size, type Warning } from '@renderhall/timeline';
import { colord } from 'colord';
import escape from 'escape-html';
import { z } from 'zod';
import type { OpenSources } from '../input.js';
import { run, type Workspace } from '../run.js';
import { typefaceOf, type Typeface } from './fonts.js';

const SMALLEST_FONT_SIZE = 4;
const PANGO_UNITS = 1024;

const Layout = z.object({
  output: z.object({ width: z.number(), height: z.number(), 'is-wrapped': z.boolean(), 'unknown-glyphs': z.number() }),
});

/** Draws text, of any script, as a PNG just large enough to hold it. Titles and captions both come from here. */
export async function drawCard(
  card: Card,
  sources: OpenSources,
  workspace: Workspace,
): Promise<{ path: string; warnings: Warning[] }> {
  const typeface = await typefaceOf(card.font, sources, workspace);
  const warnings = [...typeface.warnings];
  await writeFile(join(workspace.dir, 'text'), markupOf(card, [undefined], typeface));

  let size = card.fontSize;
  const set = (width: number, draw = false) => typeset(card, size, width, draw, typeface, workspace);
  const room = () => ({
    width: card.room.width - 2 * paddingOf(size).x,
    height: card.room.height - 2 * paddingOf(size).y,
  });
  let text = await set(room().width);
  while (size > SMALLEST_FONT_SIZE && (text.height > room().height || text.width > room().width)) {
    size = Math.max(
      SMALLEST_FONT_SIZE,
      Math.floor(size * Math.min(0.9, Math.sqrt(Math.max(0.1, room().height / text.height)))),
    );
    text = await set(room().width);
  }
  if (size < card.fontSize) warnings.push(textDoesNotFit(card));
  if (text.missingGlyphs) {
    const message = `No installed font has every character of ${JSON.stringify(card.text.slice(0, 40).toWellFormed())}.`;
    warnings.push({ code: 'GLYPHS_MISSING', message });
  }
  // Narrower lines of even length read better than a full line with a word left over.
  for (const share of text.isWrapped ? [0.62, 0.8] : []) {
    const balanced = await set(text.width * share);
    if (balanced.height > text.height) continue;
    text = balanced;
    break;
  }
  // All the rows of a sheet are set at once, a blank line apart.
  const words = card.highlight?.words ?? [undefined];
  await writeFile(join(workspace.dir, 'text'), markupOf(card, words, typeface));
  const drawn = await set(text.width + 1, true);
  const rows = { count: words.length, pitch: (drawn.height - text.height) / Math.max(1, words.length - 1) };
  await writeFile(join(workspace.dir, 'card.svg'), mountOf(card, size, { ...text, width: text.width + 1 }, rows));
  await run('rsvg-convert', ['-o', 'card.png', 'card.svg'], workspace);
  return { path: join(workspace.dir, 'card.png'), warnings };
}

const paddingOf = (size: number) => ({ x: Math.round(size * 0.42), y: Math.round(size * 0.16) });

/** The text once for each of `words`, with that word coloured. */
function markupOf(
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

async function typeset(
  card: Card,
  size: number,
  width: number,
  draw: boolean,
  { env }: Typeface,
  workspace: Workspace,
) {
  const padding = paddingOf(size);
  const args = [
    [
      '-q',
      '--markup',
      '--pixels',
      '--hinting=none',
      '--antialias=gray',
      '--background=transparent',
      '--wrap=word-char',
    ],
    [
      `--font=${size}`,
      `--foreground=${card.color}`,
      `--align=${card.align}`,
      `--width=${Math.max(1, Math.ceil(width))}`,
    ],
    [
      `--margin=${padding.y} ${padding.x}`,
      '--serialize-to=layout.json',
      ...(draw ? ['--output=text.png'] : []),
      'text',
    ],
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

/** Puts the text on its box. Light text with no box gets a shadow, so that it reads over bright footage. */
function mountOf(
  { background, color }: Card,
  size: number,
  text: Size,
  { count, pitch }: { count: number; pitch: number },
): string {
  const padding = paddingOf(size);
  const [width, height] = [text.width + 2 * padding.x, text.height + 2 * padding.y];
  const [across, down] = [width + (width % 2), height + (height % 2)];
  const box = background ? `<rect width="${width}" height="${height}" rx="${size * 0.2}" fill="${background}"/>` : '';
  const shadow = !background && colord(color).isLight() ? 'filter="url(#shadow)"' : '';
  const rows = Array.from({ length: count }, (_, row) => {
    const window = `<svg width="${width}" height="${height}"><image href="text.png" y="${-Math.round(row * pitch)}"/></svg>`;
    return `<svg y="${row * down}" width="${across}" height="${down}">${box}<g ${shadow}>${window}</g></svg>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${across}" height="${down * count}">
<filter id="shadow" filterUnits="userSpaceOnUse" x="0" y="0" width="${across}" height="${down}"><feDropShadow dx="0" dy="${size * 0.025}" stdDeviation="${size * 0.06}" flood-opacity="0.7"/></filter>
${rows.join('')}</svg>`;
}
