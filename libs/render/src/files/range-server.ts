import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { ObjectStore } from '@renderhall/storage';
import { parse as parseRange } from 'range-parser';
import type { StoredFile } from './local-copies.js';

const FIRST_READ_BYTES = 1024 * 1024;
const LONGEST_READ_BYTES = 64 * 1024 * 1024;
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

  constructor(private readonly objects: ObjectStore) {}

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
    // ffmpeg hangs up whenever it seeks.
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort());
    await pipeline(this.read(file, start, end, hungUp.signal), response).catch(() => {});
  }

  /** ffmpeg asks for all that follows and usually wants little of it, so reads start small and grow. */
  private async *read(
    { key, onFault }: Served,
    start: number,
    last: number,
    signal: AbortSignal,
  ): AsyncGenerator<Buffer> {
    let failures = 0;
    for (let length = FIRST_READ_BYTES; start <= last; length = Math.min(length * 4, LONGEST_READ_BYTES)) {
      try {
        const range = { start, end: Math.min(last, start + length - 1) };
        for await (const chunk of (await this.objects.get(key, { range, signal })) as AsyncIterable<Buffer>) {
          [start, failures] = [start + chunk.length, 0];
          yield chunk;
        }
      } catch (error) {
        if (signal.aborted) return;
        if ((failures += 1) < READ_ATTEMPTS) continue;
        onFault(error);
        throw error;
      }
    }
  }
}
