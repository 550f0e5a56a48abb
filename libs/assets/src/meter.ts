import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { sniffType } from '@renderhall/mcp-files';
import type { ObjectStore } from '@renderhall/storage';

const SNIFF_BYTES = 4100;

/** The type of an object whose first bytes passed through some other process. */
export async function sniffStored(objects: ObjectStore, key: string, size: number): Promise<string | undefined> {
  return sniffType(await buffer(await objects.get(key, { range: { start: 0, end: Math.min(size, SNIFF_BYTES) - 1 } })));
}

/** Hashes bytes and notes their type as they pass, so that nothing has to read them again. */
export class Meter {
  private readonly hash = createHash('sha256');
  private start = Buffer.alloc(0);

  add(chunk: Buffer): void {
    this.hash.update(chunk);
    const wanted = SNIFF_BYTES - this.start.length;
    if (wanted > 0) this.start = Buffer.concat([this.start, chunk.subarray(0, wanted)]);
  }

  async *through(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      this.add(chunk);
      yield chunk;
    }
  }

  async finish(): Promise<{ sha256: string; foundType?: string }> {
    return { sha256: this.hash.digest('hex'), foundType: await sniffType(this.start) };
  }
}
