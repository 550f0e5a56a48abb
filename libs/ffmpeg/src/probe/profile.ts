import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Located } from '../input.js';

/** A profile comes before the pixels, after EXIF and its thumbnail. */
const HEAD_BYTES = 256 * 1024;

/**
 * The primaries of a photo whose ICC profile is Display P3, as phones' are. Our ffmpeg reads no profiles, so this one
 * is known by the description that follows its signature, in ASCII or UTF-16.
 */
export async function profileOf({ location }: Located): Promise<{ primaries?: string }> {
  if (location.startsWith('http:')) return {};
  const head = (await buffer(createReadStream(location, { end: HEAD_BYTES }))).toString('latin1');
  return /acsp[^]{0,1000}Display P3/.test(head.replaceAll('\0', '')) ? { primaries: 'smpte432' } : {};
}
