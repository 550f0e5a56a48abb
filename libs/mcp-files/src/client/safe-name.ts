import { writeFile } from 'node:fs/promises';
import { join, parse } from 'node:path';

const MAX_NAME_BYTES = 200;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** A server's name for a file as a plain, visible base name that is legal on Linux, macOS and Windows. */
export function safeName(name = ''): string {
  const base = (name.split(/[/\\]/).at(-1) ?? '')
    .replace(/[\p{Cc}\p{Cs}\p{Bidi_Control}<>:"|?*]/gu, '_')
    // A leading dot hides a file or makes it configuration, and a leading dash reads as an option.
    .replace(/^[\s.-]+/, '');
  const { name: stem, ext } = parse(base);
  const short = ext.length <= 16 ? clip(stem, MAX_NAME_BYTES) + ext : clip(base, MAX_NAME_BYTES);
  return short.replace(/[\s.]+$/, '').replace(WINDOWS_DEVICE, '_$&') || 'file';
}

function clip(text: string, maxBytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}

export function numbered(name: string, number: number): string {
  const { name: stem, ext } = parse(name);
  return number === 1 ? name : `${stem}-${number}${ext}`;
}

/** Creates the first free one of `clip.mp4`, `clip-2.mp4`…, so that a rename onto it can replace nobody's file. */
export async function claimName(folder: string, name: string): Promise<string> {
  for (let number = 1; ; number++) {
    const path = join(folder, numbered(name, number));
    try {
      await writeFile(path, '', { flag: 'wx' });
      return path;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    }
  }
}
