import { All, Controller, HttpException, Logger, Req, Res, type BeforeApplicationShutdown } from '@nestjs/common';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  INVALID_REQUEST,
  localhostAllowedHostnames,
  PARSE_ERROR,
  validateHostHeader,
  validateOriginHeader,
} from '@modelcontextprotocol/server';
import { Config } from '@renderhall/config';
import { RequestRefused } from '@renderhall/mcp-files';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SignIn } from '../sign-in/sign-in.js';
import { authInfoFor } from './caller.js';
import { MessageReader } from './message-reader.js';
import { ServerFactory } from './server-factory.js';
import { TaskListeners } from './task-listeners.js';

@Controller()
export class McpController implements BeforeApplicationShutdown {
  private readonly log = new Logger(McpController.name);
  private readonly hostnames: string[];
  private readonly handler;
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    private readonly signIn: SignIn,
    private readonly reader: MessageReader,
    private readonly listeners: TaskListeners,
    servers: ServerFactory,
    { api }: Config,
  ) {
    this.hostnames = [new URL(api.publicUrl).hostname, ...api.allowedHosts, ...localhostAllowedHostnames()];
    this.handler = createMcpHandler(({ requestInfo }) => servers.create(requestInfo?.headers.get('mcp-method')), {
      // The SDK's messages can quote a request, so only the kind of error is logged.
      onerror: ({ name }) => this.log.debug({ name }, 'request refused'),
    });
  }

  @All('mcp')
  async mcp(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    this.refuseOtherSites(request);
    const accountId = await this.signIn.accountOf(reply);
    const authInfo = authInfoFor(accountId);
    // The log names the account by this.
    const raw = Object.assign(request.raw, { auth: authInfo });

    using held = new DisposableStack();
    const message = await this.reader.read(raw, accountId, held).catch((error: unknown) => refuse(reply, error));
    if (message === undefined) return;

    const fetch = async (webRequest: Request) => {
      const response = await this.handler.fetch(webRequest, { authInfo, parsedBody: message });
      if (request.headers['mcp-method'] !== 'subscriptions/listen') return response;
      return this.listeners.takeOver(response, message, accountId, webRequest.signal);
    };
    // Given the message itself, the adapter would make three more copies of it.
    const served = toNodeHandler({ fetch })(raw, reply.hijack().raw, null);
    this.inFlight.add(served);
    await served.finally(() => this.inFlight.delete(served));
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.inFlight);
    await this.handler.close();
  }

  /** Keeps a web page from reaching the server through its visitor's browser, by DNS rebinding or otherwise. */
  private refuseOtherSites({ headers }: FastifyRequest): void {
    const checks = [
      validateHostHeader(headers.host, this.hostnames),
      validateOriginHeader(headers.origin, this.hostnames),
    ];
    const failed = checks.find((check) => !check.ok);
    if (failed) throw new HttpException(`${failed.message}. If it is yours, add it to RENDERHALL_ALLOWED_HOSTS.`, 403);
  }
}

/** Answers a message that was not read, and so has no id, with a JSON-RPC error. */
function refuse(reply: FastifyReply, error: unknown): undefined {
  if (!(error instanceof RequestRefused)) throw error;
  const { status, message, cause } = error;
  const code = cause instanceof SyntaxError ? PARSE_ERROR : INVALID_REQUEST;
  if (status === 429) reply.header('retry-after', 1);
  reply.status(status).send({ jsonrpc: '2.0', id: null, error: { code, message } });
}
