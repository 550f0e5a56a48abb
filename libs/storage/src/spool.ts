import { AppError } from '@renderhall/errors';
import pLimit from 'p-limit';
import type { Content } from './content.js';
import { MemoryBudget } from './memory-budget.js';
import { passing } from './spent-buffers.js';
import { SpooledPart } from './spooled-part.js';

/** Enough to keep a core busy. More would only add to the bucket's memory, and to each part's time. */
const PARTS_AT_ONCE = 8;

/** `atOnce` is how many parts may be being saved together. Without it, each is saved before the next. */
export type Cut = { partBytes: number; leastBytes: number; mostBytes: number; atOnce?: number };

/**
 * Where all of a process's incoming streams wait for the bucket. A part is gathered before it is sent, so that it can
 * be sent again, and so that a slow sender holds no request, no turn and no memory.
 */
export class Spool {
  /** Runs the sending of a gathered part when its turn comes. */
  readonly inTurn = pLimit(PARTS_AT_ONCE);

  constructor(
    private readonly folder: string,
    private readonly memory = new MemoryBudget(1e6, 48),
  ) {}

  /**
   * Cuts `source` into equal parts and saves each while the next arrives. The source is read further ahead only while
   * there is memory to spare. The last part, which may be short, is saved only once the source has ended at a right
   * length.
   */
  async forEachPart(source: AsyncIterable<Buffer>, cut: Cut, save: (part: Content) => Promise<void>): Promise<void> {
    const { partBytes, leastBytes, mostBytes, atOnce = 1 } = cut;
    const failed = new AbortController();
    let part = new SpooledPart(this.memory, this.folder);
    const saving: Promise<void>[] = [];
    let receivedBytes = 0;

    const saveAndFree = async (full: SpooledPart) => {
      await using _ = full;
      await save(full);
    };
    const handOn = async () => {
      await part.seal();
      while (saving.length >= (this.memory.spareBytes >= partBytes ? atOnce : 1)) await saving.shift();
      const saved = saveAndFree(part);
      saved.catch((error: unknown) => failed.abort(error));
      saving.push(saved);
      part = new SpooledPart(this.memory, this.folder);
    };

    try {
      for await (let chunk of source) {
        failed.signal.throwIfAborted();
        receivedBytes += passing(chunk).length;
        if (receivedBytes > mostBytes) throw wrongLength(mostBytes, 'more');
        while (chunk.length > 0) {
          if (part.size === partBytes) await handOn();
          const piece = chunk.subarray(0, partBytes - part.size);
          await part.append(piece);
          chunk = chunk.subarray(piece.length);
        }
      }
      if (receivedBytes < leastBytes) throw wrongLength(mostBytes, `only ${receivedBytes}`);
      await handOn();
      await Promise.all(saving);
    } finally {
      await Promise.allSettled([part[Symbol.asyncDispose](), ...saving]);
    }
  }
}

function wrongLength(size: number, got: string): AppError {
  return new AppError('UPLOAD_INCOMPLETE', `Expected ${size} bytes, but ${got} arrived. Send the whole file again.`);
}
