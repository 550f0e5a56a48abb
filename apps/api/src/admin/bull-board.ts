import { createBullBoard } from '@bull-board/api';
import { BullMQAdapter } from '@bull-board/api/bullMQAdapter';
import { FastifyAdapter as BoardAdapter } from '@bull-board/fastify';
import { Injectable, Logger, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import { Config } from '@renderhall/config';
import { Dispatcher } from '@renderhall/jobs';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { answerFor } from '../http/errors.filter.js';
import { webHeaders } from '../web/web-files.js';
import { OperatorGuard } from './operator-access.js';

const PATH = '/admin/queues';
const HEADERS = webHeaders({ 'style-src': "'self' 'unsafe-inline'", 'img-src': "'self' data:", 'base-uri': "'self'" });
const OUTSIDE_FONTS = /<link href="https:[^>]*>/g;

/** These would hold steps back with nothing to show for it on the overview. The reconciler mends all the rest. */
const HOLDS_WORK = /\/(delay|concurrency|rate-limit)$/;

/** Bull Board, behind the operator's sign-in. */
@Injectable()
export class BullBoard implements OnModuleInit {
  private readonly log = new Logger(BullBoard.name);
  /** The path that a proxy puts before ours. */
  private readonly prefix: string;

  constructor(
    private readonly host: HttpAdapterHost<FastifyAdapter>,
    private readonly guard: OperatorGuard,
    private readonly dispatcher: Dispatcher,
    { api }: Config,
  ) {
    this.prefix = new URL(api.publicUrl).pathname.replace(/\/$/, '');
  }

  onModuleInit(): void {
    const board = this.createBoard();
    const fastify = this.host.httpAdapter.getInstance<FastifyInstance>();
    // The dashboard's addresses are relative to /admin.
    fastify.get('/admin/', (_request, reply) => reply.redirect('../admin'));
    void fastify.register(async (scope) => {
      scope.addContentTypeParser(
        'application/json',
        { parseAs: 'string' },
        scope.getDefaultJsonParser('error', 'error'),
      );
      scope.addHook('onRequest', (request, reply) => this.vet(request, reply));
      scope.addHook('onSend', async (_request, reply, body) => {
        const isPage = String(reply.getHeader('content-type')).startsWith('text/html');
        return isPage && typeof body === 'string' ? body.replace(OUTSIDE_FONTS, '') : body;
      });
      await scope.register(board.registerPlugin(), { prefix: PATH });
    });
  }

  private createBoard(): BoardAdapter {
    const serverAdapter = new BoardAdapter().setBasePath(this.prefix + PATH);
    const dashboard = `${this.prefix}/admin`;
    const icon = `${this.prefix}/web/icon.svg`;
    const externalJobUrl = ({ data }: { data?: { jobId?: string } }) => ({
      displayText: 'Its job',
      href: `${dashboard}#/jobs/${data?.jobId ?? ''}`,
    });
    createBullBoard({
      serverAdapter,
      queues: this.dispatcher.queues.map((queue) => new BullMQAdapter(queue, { externalJobUrl })),
      options: {
        uiConfig: {
          boardTitle: 'Renderhall',
          boardLogo: { path: icon, width: 24, height: 24 },
          favIcon: { default: icon, alternative: icon },
          hideDocsLink: true,
          miscLinks: [{ text: 'Dashboard', url: dashboard }],
        },
      },
    });
    return serverAdapter;
  }

  private async vet({ method, headers, routeOptions }: FastifyRequest, reply: FastifyReply): Promise<void> {
    reply.headers(HEADERS);
    try {
      await this.guard.admit(reply);
    } catch (error) {
      const { status, headers: more, body } = answerFor(error, this.log);
      const isPerson = status === 401 && headers.accept?.includes('text/html');
      return isPerson ? reply.redirect(`${this.prefix}/admin`) : reply.status(status).headers(more).send(body);
    }
    if (method !== 'GET' && HOLDS_WORK.test(routeOptions.url ?? '')) {
      return reply
        .status(403)
        .send({ error: 'That could leave jobs stuck. Pause the queue or drain a worker instead.' });
    }
  }
}
