import type { Server } from 'node:http';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';

/** Under the ten seconds that a container gets by default. */
const GRACE_MS = 8000;

/** On SIGTERM, calls stop waiting and answer with what they have, and transfers get a little time to finish. */
@Injectable()
export class Shutdown implements OnModuleDestroy {
  private readonly begun = new AbortController();
  readonly signal = this.begun.signal;

  constructor(private readonly host: HttpAdapterHost) {}

  onModuleDestroy(): void {
    this.begun.abort();
    const server = this.host.httpAdapter.getHttpServer() as Server;
    // A connection that was busy when the server closed would otherwise be kept alive afterwards.
    setInterval(() => server.closeIdleConnections(), 100).unref();
    setTimeout(() => server.closeAllConnections(), GRACE_MS).unref();
  }
}
