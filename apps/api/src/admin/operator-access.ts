import { HttpException, Injectable, type CanActivate, type ExecutionContext } from '@nestjs/common';
import { Config } from '@renderhall/config';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { OperatorKey } from './operator-key.js';
import { Sessions } from './sessions.js';

/** Lets in the operator, who has the key as a bearer token or a session's cookie, and nobody else. */
@Injectable()
export class OperatorGuard implements CanActivate {
  constructor(
    private readonly config: Config,
    private readonly key: OperatorKey,
    private readonly sessions: Sessions,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    await this.admit(context.switchToHttp().getResponse<FastifyReply>());
    return true;
  }

  async admit(reply: FastifyReply): Promise<void> {
    reply.headers({ 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' });
    if (await this.isOperator(reply.request)) return;
    reply.header('www-authenticate', 'Bearer');
    throw new HttpException('Sign in at /admin, or send the operator key as "Authorization: Bearer KEY".', 401);
  }

  async isOperator(request: FastifyRequest): Promise<boolean> {
    const bearer = /^Bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    if (bearer) return this.key.is(bearer);
    if (!(await this.sessions.isOpen(request))) return false;
    if (request.method !== 'GET' && request.method !== 'HEAD') this.refuseOtherOrigins(request);
    return true;
  }

  /**
   * The CSRF check. SameSite is not enough, since another port or subdomain is the same site. No page can forge
   * these headers, and unlike a token they cover Bull Board too. Over plain http a browser sends only `Origin`.
   */
  private refuseOtherOrigins({ headers }: FastifyRequest): void {
    const site = headers['sec-fetch-site'];
    const origins = [new URL(this.config.api.publicUrl).origin, `http://${headers.host}`];
    if (site ? site === 'same-origin' : origins.includes(headers.origin ?? '')) return;
    throw new HttpException(
      'Only the dashboard’s own pages may act with its cookie. Send the key as a bearer token.',
      403,
    );
  }
}
