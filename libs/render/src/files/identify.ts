import { readFile } from 'node:fs/promises';
import { decodeText, textMedia } from '@renderhall/assets';
import { fontFamilyOf, probe, unreadable, type Located, type Probed, type Workspace } from '@renderhall/ffmpeg';
import type { Config } from '@renderhall/config';
import { fileTypeFromBuffer } from 'file-type';
import { looksLikeSubtitles, parseSubtitles } from './subtitles.js';

/** Text and fonts are told apart from media by reading them, so this is also their limit. */
const MAX_READ_BYTES = 50e6;

/** Judges a file by its content. Its claimed type counts only to tell broken media from a note. */
export async function identify(
  file: Located & { size: number; mimeType: string },
  limits: Config['limits'],
  workspace: Workspace,
): Promise<Probed> {
  if (file.size === 0) throw unreadable(file.name, 'it is empty.');
  if (file.size > MAX_READ_BYTES) return probe(file, limits, workspace);
  const bytes = await readFile(file.location);
  const opening = decodeText(bytes.subarray(0, 4096));
  const isBinary = /(?![\t-\r])\p{Cc}/u.test(opening.slice(0, -1));
  if (isBinary || /^\s*<[^]*<svg\b|^\s*<svg\b|^YUV4MPEG2/.test(opening)) {
    const isFont = (await fileTypeFromBuffer(bytes))?.mime.startsWith('font/');
    return isFont
      ? { media: { kind: 'font', family: await fontFamilyOf(file, workspace) } }
      : probe(file, limits, workspace);
  }
  if (looksLikeSubtitles(opening)) {
    const text = decodeText(bytes).replaceAll('\0', '');
    if (text.includes('\ufffd')) throw unreadable(file.name, 'its text is not UTF-8 or UTF-16. Save it as UTF-8.');
    return { media: { kind: 'subtitles', cues: parseSubtitles(file.name, text) } };
  }
  if (/^(video|audio|image)\//.test(file.mimeType)) {
    throw unreadable(
      file.name,
      'it holds text, not video, sound or an image. A playlist or a saved error page looks like this.',
    );
  }
  return { media: textMedia(bytes) };
}
