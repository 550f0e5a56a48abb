import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import pRetry from 'p-retry';
import { parse as parseRange } from 'range-parser';
import { LocalCopies, type StoredFile } from './local-copies.js';

/** Every segment of a source reads its index again, and its neighbour's first GOP, so blocks are kept. */
const BLOCK_BYTES = 8 * 1024 * 1024;
const CHUNK_BYTES = 512 * 1024;
const READ_ATTEMPTS = 3;

type Served = StoredFile & { onFault: (error: unknown) => void };

/**
 * Lets ffmpeg read parts of a large object over loopback. It gets no signed address that way, and a fault in
 * storage is ours to see: ffmpeg would take it for the end of the file.
 */
@Injectable()
export class RangeServer implements OnModuleInit, OnApplicationShutdown {
  private readonly served = new Map<string, Served>();
  private readonly server = createServer((request, response) => void this.answer(request, response));

  constructor(private readonly copies: LocalCopies) {}

  async onModuleInit(): Promise<void> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
  }

  onApplicationShutdown(): void {
    this.server.close().closeAllConnections();
  }

  /** The address works until it is disposed of. */
  serve(file: StoredFile, onFault: Served['onFault']): Disposable & { location: string } {
    const path = `/${randomUUID()}`;
    this.served.set(path, { ...file, onFault });
    const { port } = this.server.address() as AddressInfo;
    return { location: `http://127.0.0.1:${port}${path}`, [Symbol.dispose]: () => this.served.delete(path) };
  }

  private async answer({ url = '', headers }: IncomingMessage, response: ServerResponse): Promise<void> {
    const file = this.served.get(url);
    const range = file && parseRange(file.size, headers.range ?? 'bytes=0-').ranges[0];
    if (!file || !range) return void response.writeHead(file ? 416 : 404).end();
    const { start, end } = range;
    response.writeHead(206, {
      'content-range': `bytes ${start}-${end}/${file.size}`,
      'content-length': end - start + 1,
    });
    // ffmpeg asks for all that follows, and hangs up whenever it seeks.
    let resume = () => {};
    response.on('close', () => resume());
    try {
      for await (const chunk of this.read(file, start, end)) {
        if (response.closed) return;
        await new Promise<void>((sent) => response.write(chunk, (resume = () => sent())));
      }
      response.end();
    } catch {
      response.destroy();
    }
  }

  /** Every chunk is the same buffer. ffmpeg reads so slowly that new ones would each grow old, and cost a full collection. */
  private async *read(file: Served, start: number, end: number): AsyncGenerator<Buffer> {
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const blockAt = (at: number) =>
      this.copies.openPart(file.key, { start: at, end: Math.min(file.size, at + BLOCK_BYTES) - 1 });
    for (let at = start - (start % BLOCK_BYTES); at <= end; at += BLOCK_BYTES) {
      const opening = pRetry(() => blockAt(at), { retries: READ_ATTEMPTS - 1, minTimeout: 100 });
      // Someone who has read a whole block is reading on, so the next is fetched meanwhile.
      const isReadingOn = at - start > BLOCK_BYTES && at + BLOCK_BYTES <= end;
      if (isReadingOn)
        blockAt(at + BLOCK_BYTES)
          .then((next) => next.close())
          .catch(() => {});
      await using block = await opening.catch((error: unknown) => {
        file.onFault(error);
        throw error;
      });
      const stop = Math.min(BLOCK_BYTES, end + 1 - at);
      for (let position = Math.max(0, start - at); position < stop; position += CHUNK_BYTES) {
        const { bytesRead } = await block.read(buffer, 0, Math.min(CHUNK_BYTES, stop - position), position);
        yield buffer.subarray(0, bytesRead);
      }
    }
  }
}
