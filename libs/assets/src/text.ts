import { buffer } from 'node:stream/consumers';
import { AppError } from '@renderhall/errors';
import type { ObjectStore } from '@renderhall/storage';
import type { AssetRecord, StoredAsset } from './assets.js';

const PAGE_BYTES = 32_000;

export function isText({ mimeType, facts }: AssetRecord): boolean {
  const kind = (facts as { kind?: string } | null)?.kind;
  return kind ? ['text', 'subtitles'].includes(kind) : /^text\/|^application\/x-subrip$/.test(mimeType);
}

/** A page of a text asset. The cursor is a byte offset, and a page never ends inside a character. */
export async function readTextPage(objects: ObjectStore, asset: StoredAsset, cursor = '0') {
  const [start, size] = [Number(cursor), Number(asset.size)];
  if (size === 0) return { text: '' };
  if (!/^\d+$/.test(cursor) || start >= size) {
    throw new AppError('INVALID_ARGUMENT', 'cursor is not one that get_media gave for this asset.');
  }
  const read = async (from: number, length: number) =>
    buffer(await objects.get(asset.objectKey, { range: { start: from, end: Math.min(from + length, size) - 1 } }));

  // Four bytes more than a page show whether a character straddles its end.
  const bytes = await read(start, PAGE_BYTES + 4);
  const encoding = encodingOf(start === 0 ? bytes : await read(0, 2));
  let end = Math.min(bytes.length, PAGE_BYTES);
  while (end < bytes.length && end > PAGE_BYTES - 4 && CONTINUES[encoding](bytes, end))
    end -= encoding === 'utf-8' ? 1 : 2;

  return {
    text: decode(bytes.subarray(0, end), encoding),
    nextCursor: start + end < size ? String(start + end) : undefined,
  };
}

const CONTINUES = {
  'utf-8': (bytes: Buffer, at: number) => bytes.readUInt8(at) >> 6 === 0b10,
  'utf-16le': (bytes: Buffer, at: number) => (bytes[at + 1] ?? 0) >> 2 === 0b110111,
  'utf-16be': (bytes: Buffer, at: number) => bytes.readUInt8(at) >> 2 === 0b110111,
};

function encodingOf(start: Buffer): keyof typeof CONTINUES {
  const mark = start.toString('hex', 0, 2);
  return mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
}

function decode(bytes: Buffer, encoding: string): string {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    // Old subtitle files are mostly in this.
    return new TextDecoder('windows-1252').decode(bytes);
  }
}
