import { createHmac, hash, randomBytes } from 'node:crypto';
import { fastifyCookie } from '@fastify/cookie';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyAdapter } from '@nestjs/platform-fastify';
import { Config } from '@renderhall/config';
import { Database } from '@renderhall/database';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';

const SESSION_SECONDS = 12 * 3600;

/** The operator's sign-ins. A row is named by its token and the operator key, so a new key ends them all. */
@Injectable()
export class Sessions implements OnModuleInit {
  private readonly secure: boolean;
  private readonly name: string;

  constructor(
    private readonly config: Config,
    private readonly db: Database,
    private readonly host: HttpAdapterHost<FastifyAdapter>,
  ) {
    const { publicUrl } = config.api;
    this.secure = publicUrl.startsWith('https:');
    // Cookies know no ports, so two servers on one machine need a name each.
    this.name = `${this.secure ? '__Host-' : ''}renderhall-${hash('sha256', publicUrl).slice(0, 8)}`;
  }

  onModuleInit(): void {
    // Only the operator's requests need their cookies parsed.
    void this.host.httpAdapter.getInstance<FastifyInstance>().register(fastifyCookie, { hook: false });
  }

  async open(reply: FastifyReply): Promise<void> {
    const token = randomBytes(32).toString('base64url');
    await this.db.operatorSession.deleteMany({ where: { expiresAt: { lt: new Date() } } });
    await this.db.operatorSession.create({
      data: { id: this.idOf(token), expiresAt: new Date(Date.now() + SESSION_SECONDS * 1000) },
    });
    this.setCookie(reply, token, SESSION_SECONDS);
  }

  async isOpen(request: FastifyRequest): Promise<boolean> {
    const token = this.tokenOf(request);
    if (!token) return false;
    return (
      (await this.db.operatorSession.count({ where: { id: this.idOf(token), expiresAt: { gt: new Date() } } })) > 0
    );
  }

  async close(reply: FastifyReply): Promise<void> {
    await this.db.operatorSession.deleteMany({ where: { id: this.idOf(this.tokenOf(reply.request) ?? '') } });
    this.setCookie(reply, '', 0);
  }

  private tokenOf({ headers, server }: FastifyRequest): string | undefined {
    return server.parseCookie(headers.cookie ?? '')[this.name];
  }

  private idOf(token: string): string {
    return createHmac('sha256', this.config.api.operatorKey ?? '')
      .update(token)
      .digest('hex');
  }

  private setCookie(reply: FastifyReply, token: string, maxAge: number): void {
    const options = { maxAge, path: '/', httpOnly: true, sameSite: 'strict', secure: this.secure } as const;
    reply.setCookie(this.name, token, options);
  }
}
