import { json } from 'node:stream/consumers';
import { All, Controller, HttpException, Logger, Req, Res, type BeforeApplicationShutdown } from '@nestjs/common';
import { toNodeHandler } from '@modelcontextprotocol/node';
import {
  createMcpHandler,
  localhostAllowedHostnames,
  validateHostHeader,
  validateOriginHeader,
} from '@modelcontextprotocol/server';
import { Config } from '@renderhall/config';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { SignIn } from '../sign-in/sign-in.js';
import { authInfoFor } from './caller.js';
import { ServerFactory } from './server-factory.js';
import { TaskListeners } from './task-listeners.js';

/** Room for the largest timeline, beside the inline files. */
const ARGUMENT_BYTES = 16 * 1024 * 1024;
const POLL_BYTES = 16 * 1024;

/** The SDK's own way to read a body costs a good part of a poll, so these are handed to it parsed. */
const isPoll = ({ headers }: FastifyRequest) =>
  headers['mcp-method'] === 'tasks/get' && Number(headers['content-length']) <= POLL_BYTES;

@Controller()
export class McpController implements BeforeApplicationShutdown {
  private readonly log = new Logger(McpController.name);
  private readonly hostnames: string[];
  private readonly handler;
  private readonly serve;
  private readonly inFlight = new Set<Promise<void>>();

  constructor(
    private readonly signIn: SignIn,
    servers: ServerFactory,
    listeners: TaskListeners,
    { api, limits }: Config,
  ) {
    this.hostnames = [new URL(api.publicUrl).hostname, ...api.allowedHosts, ...localhostAllowedHostnames()];
    const maxRequestBodySize = ARGUMENT_BYTES + Math.ceil((limits.inlineBytes * 4) / 3);
    // The SDK's messages can quote a request, so only the kind of error is logged.
    const onerror = ({ name }: Error) => this.log.debug({ name }, 'request refused');
    this.handler = createMcpHandler(({ requestInfo }) => servers.create(requestInfo?.headers.get('mcp-method')), {
      maxRequestBodySize,
      onerror,
    });
    const fetch: typeof this.handler.fetch = (request, options) => {
      const sdk = () => this.handler.fetch(request, options);
      const isListen = request.headers.get('mcp-method') === 'subscriptions/listen';
      return isListen ? listeners.serve(request, options!.authInfo!.clientId, sdk) : sdk();
    };
    this.serve = toNodeHandler({ fetch }, { maxRequestBodySize });
  }

  @All('mcp')
  async mcp(@Req() request: FastifyRequest, @Res() reply: FastifyReply): Promise<void> {
    this.refuseOtherSites(request);
    const auth = authInfoFor(await this.signIn.accountOf(reply));

    const body = isPoll(request) ? await json(request.raw).catch(() => null) : undefined;
    const served = this.serve(Object.assign(request.raw, { auth }), reply.hijack().raw, body);
    this.inFlight.add(served);
    await served.finally(() => this.inFlight.delete(served));
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.inFlight);
    await this.handler.close();
  }

  /** Keeps a web page from reaching the server through its visitor's browser, by DNS rebinding or otherwise. */
  private refuseOtherSites({ headers }: FastifyRequest): void {
    for (const check of [
      validateHostHeader(headers.host, this.hostnames),
      validateOriginHeader(headers.origin, this.hostnames),
    ]) {
      if (!check.ok)
        throw new HttpException(`${check.message}. If it is yours, add it to RENDERHALL_ALLOWED_HOSTS.`, 403);
    }
  }
}
