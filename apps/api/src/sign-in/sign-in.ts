import { HttpException, Injectable, Logger } from '@nestjs/common';
import { AccessTokens, Doorkeeper, type IssuerUnavailable, type Visitor } from '@renderhall/accounts';
import { Config } from '@renderhall/config';
import type { FastifyReply } from 'fastify';

export const METADATA_PATH = '.well-known/oauth-protected-resource';

/** Finds the account behind a request's bearer credential: an API key, or an access token if there is an issuer. */
@Injectable()
export class SignIn {
  private readonly log = new Logger(SignIn.name);
  private readonly oauth;

  constructor(
    private readonly door: Doorkeeper,
    { oauth, api }: Config,
  ) {
    const metadataUrl = `${api.publicUrl}/${METADATA_PATH}/mcp`;
    this.oauth = oauth && { ...oauth, metadataUrl, tokens: new AccessTokens(oauth) };
  }

  async accountOf(reply: FastifyReply): Promise<string> {
    const bearer = /^Bearer +(\S+)$/i.exec(reply.request.headers.authorization ?? '')?.[1];
    const visitor = bearer && ((await this.door.byKey(bearer)) ?? (await this.byToken(bearer, reply)));
    if (visitor) return this.withinRate(visitor, reply);
    this.challenge(reply, bearer && 'invalid_token');
    const credential = this.oauth ? 'API key or access token' : 'API key';
    throw new HttpException(`Send a valid ${credential}, as "Authorization: Bearer KEY".`, 401);
  }

  private withinRate(visitor: Visitor, reply: FastifyReply): string {
    const waitSeconds = this.door.count(visitor);
    if (waitSeconds === 0) return visitor.accountId;
    reply.header('retry-after', waitSeconds);
    const limit = `This account may make ${visitor.maxRequestsPerMinute} requests a minute.`;
    throw new HttpException(`${limit} Try again in ${waitSeconds} s.`, 429);
  }

  private async byToken(token: string, reply: FastifyReply): Promise<Visitor | undefined> {
    if (!this.oauth) return undefined;
    const { tokens, issuer, scope, accounts, admitsAll } = this.oauth;
    const holder = await tokens.verify(token).catch((err: IssuerUnavailable) => {
      this.log.error({ err }, 'issuer unavailable');
      throw new HttpException(`${err.message} Try again.`, 503);
    });
    if (!holder) return undefined;

    if (scope && !holder.scopes.includes(scope)) {
      this.challenge(reply, 'insufficient_scope');
      throw new HttpException(`The token lacks the scope ${scope}.`, 403);
    }
    // A subject means something only to its own issuer.
    const name = accounts.get(holder.subject) ?? (admitsAll && `${issuer}#${holder.subject}`);
    if (!name) throw new HttpException(`The subject ${holder.subject} is not in RENDERHALL_OAUTH_ACCOUNTS.`, 403);
    return this.door.byName(name);
  }

  private challenge(reply: FastifyReply, error: string | undefined): void {
    const fields = Object.entries({ error, scope: this.oauth?.scope, resource_metadata: this.oauth?.metadataUrl });
    const given = fields.flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
    reply.header('www-authenticate', `Bearer ${given.join(', ')}`.trim());
  }
}
