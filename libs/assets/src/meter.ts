import { createHash } from 'node:crypto';
import { sniffType } from '@renderhall/mcp-files';

export const SNIFF_BYTES = 4100;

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
