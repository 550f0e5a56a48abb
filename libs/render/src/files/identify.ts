import { readFile } from 'node:fs/promises';
import { decodeText, textMedia } from '@renderhall/assets';
import type { Config } from '@renderhall/config';
import {
  fontFamilyOf,
  overLimit,
  probe,
  unreadable,
  type Located,
  type Probed,
  type Workspace,
} from '@renderhall/ffmpeg';
import { encodingFault, MOST, type Media } from '@renderhall/timeline';
import { fileTypeFromBuffer } from 'file-type';
import { looksLikeSubtitles, parseSubtitles } from './subtitles.js';

const OPENING_BYTES = 4096;
const CONTROL = /(?![\t-\r])\p{Cc}/u;
/** Before its root, an SVG may have a declaration, comments and a doctype that is not a web page's. */
const DRAWING = /^\s*(?:<[?!](?![^]*<html)[^]*)?<svg\b/i;

/** Judges a file by its content. Its claimed type counts only to tell broken media from a note. */
export async function identify(
  file: Located & { size: number; mimeType: string },
  limits: Config['limits'],
  workspace: Workspace,
): Promise<Probed> {
  const { name, size } = file;
  if (size === 0) throw unreadable(name, 'it is empty.');
  // Nothing larger than a font can be anything but media.
  if (size > MOST.fontBytes) return probe(file, limits, workspace);
  const bytes = await readFile(file.location);
  const opening = decodeText(bytes.subarray(0, OPENING_BYTES));
  if (DRAWING.test(opening)) return probe({ ...file, isDrawing: true }, limits, workspace);
  // DOS ended a text with a control character.
  if (CONTROL.test(opening.slice(0, -1)) || opening.startsWith('YUV4MPEG2')) {
    const isFont = (await fileTypeFromBuffer(bytes))?.mime.startsWith('font/');
    return isFont
      ? { media: { kind: 'font', family: await fontFamilyOf(file, workspace) } }
      : probe(file, limits, workspace);
  }
  if (looksLikeSubtitles(opening)) return { media: subtitlesOf(name, bytes) };
  if (/^(video|audio|image)\//.test(file.mimeType)) {
    throw unreadable(
      name,
      'it holds text, not video, sound or an image. A playlist or a saved error page looks like this.',
    );
  }
  return { media: textMedia(bytes) };
}

function subtitlesOf(name: string, bytes: Buffer): Media {
  const { text } = textMedia(bytes);
  if (text === undefined) throw overLimit(name, `has ${bytes.length} bytes of subtitles`, MOST.textBytes);
  const fault = encodingFault(text);
  if (fault) throw unreadable(name, fault);
  return { kind: 'subtitles', cues: parseSubtitles(name, text) };
}
