import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { refuseOverLimit, textDoesNotFit, type Card, type Size, type Warning } from '@renderhall/timeline';
import { colord } from 'colord';
import type { OpenSources } from '../input.js';
import { run, type Workspace } from '../run.js';
import { typefaceOf } from './fonts.js';
import { markupOf, paddingOf, typeset } from './pango.js';

const SMALLEST_FONT_SIZE = 4;
/** The largest picture that cairo draws. */
const MOST_SIDE_PIXELS = 32_767;

/** Draws text, of any script, as a PNG just large enough to hold it. Titles and captions both come from here. */
export async function drawCard(
  card: Card,
  sources: OpenSources,
  workspace: Workspace,
): Promise<{ path: string; warnings: Warning[] }> {
  const typeface = await typefaceOf(card.font, sources, workspace);
  const warnings = [...typeface.warnings];
  await writeFile(join(workspace.dir, 'text'), markupOf(card, [undefined], typeface));

  let size = Math.min(card.fontSize, largestSize(card));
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
  if ((text.height + 3 * size) * words.length > MOST_SIDE_PIXELS) {
    refuseOverLimit(
      `${JSON.stringify(card.text.slice(0, 40).toWellFormed())} is too tall to draw. Make it shorter or smaller.`,
    );
  }
  const drawn = await set(text.width + 1, true);
  const rows = { count: words.length, pitch: (drawn.height - text.height) / Math.max(1, words.length - 1) };
  await writeFile(join(workspace.dir, 'card.svg'), mountOf(card, size, { ...text, width: text.width + 1 }, rows));
  await run('rsvg-convert', ['-o', 'card.png', 'card.svg'], workspace);
  return { path: join(workspace.dir, 'card.png'), warnings };
}

/** No larger size could fit. Pango takes many seconds over a text that is far too large, and its sums overflow. */
function largestSize({ text, room }: Card): number {
  const byArea = Math.sqrt((room.width * room.height) / (text.length * 0.05));
  const byLines = (2 * room.height) / text.split('\n').length;
  return Math.max(SMALLEST_FONT_SIZE, Math.floor(Math.min(byArea, byLines)));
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
