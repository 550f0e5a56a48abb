import { buffer } from 'node:stream/consumers';
import { AppError } from '@renderhall/errors';
import type { ObjectStore } from '@renderhall/storage';
import { MOST, refuseOverLimit, type Media } from '@renderhall/timeline';
import { decode } from 'whatwg-encoding';
import type { AssetRecord, StoredAsset } from './assets.js';

const PAGE_LENGTH = 32_000;

export function isText({ mimeType, facts }: AssetRecord): boolean {
  const kind = (facts as { kind?: string } | null)?.kind;
  return kind ? ['text', 'subtitles'].includes(kind) : /^text\/|^application\/x-subrip$/.test(mimeType);
}

/** UTF-8, unless a byte order mark says UTF-16. What is neither comes out as U+FFFD. */
export const decodeText = (bytes: Uint8Array): string => decode(bytes, 'UTF-8');

/** What the planner keeps of a script or a CSV. Postgres can hold no NUL. */
export function textMedia(bytes: Uint8Array): Media & { kind: 'text' } {
  return {
    kind: 'text',
    text: bytes.length > MOST.textBytes ? undefined : decodeText(bytes).replaceAll('\0', '').toWellFormed(),
  };
}

/** A page of a text asset. The cursor counts UTF-16 units, and a page never ends inside a character. */
export async function readTextPage(objects: ObjectStore, asset: StoredAsset, cursor = '0') {
  const [start, size] = [Number(cursor), Number(asset.size)];
  if (size === 0) return { text: '' };
  if (start > MOST.textBytes) {
    refuseOverLimit(
      `get_media shows the first ${MOST.textBytes} characters of a text. Use download_media for all of it.`,
    );
  }
  // A unit takes three bytes at most, so this reaches past the page.
  const range = { start: 0, end: Math.min(size, (start + PAGE_LENGTH + 4) * 3) - 1 };
  const text = /^\d+$/.test(cursor) ? decodeText(await buffer(await objects.get(asset.objectKey, { range }))) : '';
  if (cursor !== '0' && !(start < text.length)) {
    throw new AppError('INVALID_ARGUMENT', 'cursor is not one that get_media gave for this asset.');
  }
  const end = start + PAGE_LENGTH - (text.slice(start, start + PAGE_LENGTH).isWellFormed() ? 0 : 1);
  return { text: text.slice(start, end), nextCursor: end < text.length ? String(end) : undefined };
}
