import { AppError } from '@renderhall/errors';
import { passing } from './spent-buffers.js';

const MAX_PARTS = 10_000;
/** Above S3's 5 MiB minimum, and one block of the bundled Garage, which syncs each block to disk. */
const UNIT_BYTES = 8_000_000;

/** The size of every part but the last (R2 wants them equal): near `wantedBytes`, and within S3's count. */
export function partBytesFor(size: number, wantedBytes = UNIT_BYTES): number {
  return Math.ceil(Math.max(wantedBytes, size / MAX_PARTS) / UNIT_BYTES) * UNIT_BYTES;
}

/**
 * Cuts from `least` to `size` bytes into parts, and yields the last only once the source has ended.
 * Two buffers take turns, so a part stays intact until the one after the next is asked for.
 */
export async function* cutIntoParts(source: AsyncIterable<Uint8Array>, size: number, partBytes: number, least = size) {
  const buffers: Buffer[] = [];
  const bufferFor = (part: number) => (buffers[part % 2] ??= Buffer.allocUnsafe(Math.min(size, partBytes)));
  let [received, part, filled] = [0, 0, 0];

  for await (let chunk of source) {
    received += passing(chunk).length;
    if (received > size) throw wrongLength(size, 'more');
    while (chunk.length > 0) {
      if (filled === partBytes) {
        yield bufferFor(part++);
        filled = 0;
      }
      const piece = chunk.subarray(0, partBytes - filled);
      bufferFor(part).set(piece, filled);
      filled += piece.length;
      chunk = chunk.subarray(piece.length);
    }
  }
  if (received < least) throw wrongLength(size, `only ${received}`);
  yield bufferFor(part).subarray(0, filled);
}

function wrongLength(size: number, got: string): AppError {
  return new AppError('UPLOAD_INCOMPLETE', `Expected ${size} bytes, but ${got} arrived. Send the whole file again.`);
}
