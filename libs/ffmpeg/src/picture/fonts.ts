import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Card, Warning } from '@renderhall/timeline';
import { unreadable } from '../faults.js';
import { opened, type Located, type OpenSources } from '../input.js';
import { outputOf, ProgramFailed, type Workspace } from '../run.js';

/** Named outright, so that the fonts a machine happens to have do not change how a script looks. */
const FALLBACKS = ['Sans', 'Sans Arabic', 'Sans Hebrew', 'Sans Thai', 'Serif Devanagari', 'Sans CJK SC'].map(
  (name) => `Noto ${name}`,
);
const GENERIC: Record<string, string> = { 'sans-serif': 'Noto Sans', serif: 'Noto Serif', monospace: 'Noto Sans Mono' };

export type Typeface = { families: string; env?: Record<string, string>; warnings: Warning[] };

let installed: Set<string> | undefined;

/** The families to draw a card in, best first. */
export async function typefaceOf(font: Card['font'], sources: OpenSources, workspace: Workspace): Promise<Typeface> {
  const before = (family: string[]) => [...family, ...FALLBACKS].join(',');
  if ('source' in font) {
    const { media, location } = opened(sources, font.source);
    await mkdir(join(workspace.dir, 'fonts'));
    await symlink(location, join(workspace.dir, 'fonts', 'font'));
    // Caching in the step's own folder leaves no trace of a caller's font.
    const folders = '<dir prefix="relative">fonts</dir><cachedir prefix="relative">fonts</cachedir>';
    await writeFile(
      join(workspace.dir, 'own.conf'),
      `<fontconfig>${folders}<include>fonts.conf</include></fontconfig>`,
    );
    const env = { FONTCONFIG_FILE: join(workspace.dir, 'own.conf') };
    return { families: before(media.kind === 'font' ? [media.family] : []), env, warnings: [] };
  }
  installed ??= new Set((await outputOf('fc-list', ['-f', '%{family}\n'], workspace)).toLowerCase().split(/[,\n]/));
  const asked = font.family.split(',').map((name) => name.trim().replaceAll(/^["']|["']$/g, ''));
  const found = asked.map((name) => GENERIC[name] ?? name).filter((name) => installed?.has(name.toLowerCase()));
  const message = `The font ${JSON.stringify(font.family)} is not installed, so Noto Sans is used. Send a font file, and give its name as fontFamily.`;
  return { families: before(found), warnings: found.length > 0 ? [] : [{ code: 'FONT_MISSING', message }] };
}

export async function fontFamilyOf({ name, location }: Located, workspace: Workspace): Promise<string> {
  const scanned = await outputOf('fc-scan', ['-f', '%{family[0]}\n', location], workspace).catch((error: unknown) => {
    if (!(error instanceof ProgramFailed)) throw error;
  });
  const family = scanned?.split('\n')[0];
  if (!family) throw unreadable(name, 'it looks like a font, but is damaged.');
  return family;
}
