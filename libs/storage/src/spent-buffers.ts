import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

const COLLECT_EVERY_BYTES = 8e6;
export const READ_BYTES = 256 * 1024;

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc') as (options: { type: 'minor' }) => void;
let spentBytes = 0;

/**
 * Counts a chunk of a transfer. A transfer makes so few objects that V8 sees no need to collect the
 * young ones, until their buffers force a collection of the whole heap. That doubles both its time and its memory.
 */
export function passing<Chunk extends Uint8Array>(chunk: Chunk): Chunk {
  spentBytes += chunk.length;
  if (spentBytes >= COLLECT_EVERY_BYTES) {
    spentBytes = 0;
    collect({ type: 'minor' });
  }
  return chunk;
}

/** A stream of a file's bytes, or of those from `start` to `end`, whose chunks are counted. */
export function readFileRange(path: string, range: { start?: number; end?: number } = {}): Readable {
  const stream = createReadStream(path, { ...range, highWaterMark: READ_BYTES });
  // Listening would start the flow before its reader is there.
  return stream.pause().on('data', (chunk) => passing(chunk as Buffer));
}
