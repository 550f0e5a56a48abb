import { UNKNOWN_TYPE } from '@renderhall/mcp-files';
import { create as contentDisposition } from 'content-disposition';

/** No `+`, which rules out SVG and every other XML that a browser would run. */
const PLAYABLE = /^(video|audio|image)\/[\w.-]+$/;
const INERT = /^(text\/(plain|vtt|csv)|font\/[\w-]+|application\/(x-subrip|x-tar|vnd\.apple\.mpegurl))$/;

/** A ticket is all the proof there is, and no cookie is involved, so a player on any origin may read. */
export const CORS = {
  'access-control-allow-origin': '*',
  'access-control-allow-methods': 'GET, HEAD',
  'access-control-allow-headers': 'range, if-range, if-match, if-none-match',
  'access-control-expose-headers': 'accept-ranges, content-disposition, content-range, etag',
};

/** A file's name and type come from its sender, so these headers see to it that none can act as a page of ours. */
export function fileHeaders({ name, mimeType }: { name: string; mimeType: string }, inline: boolean) {
  const plays = PLAYABLE.test(mimeType);
  return {
    ...CORS,
    'content-type': plays || INERT.test(mimeType) ? mimeType : UNKNOWN_TYPE,
    'content-disposition': contentDisposition(name, { type: inline && plays ? 'inline' : 'attachment' }),
    'x-content-type-options': 'nosniff',
    // The sandbox bars scripts. It keeps the origin only so that a browser's own player can load the file.
    'content-security-policy':
      "sandbox allow-same-origin allow-downloads; default-src 'none'; media-src 'self'; img-src 'self'; style-src 'unsafe-inline'",
    'referrer-policy': 'no-referrer',
    'cache-control': 'private, no-transform',
    'accept-ranges': 'bytes',
  };
}
