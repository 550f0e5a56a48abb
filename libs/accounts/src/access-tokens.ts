import type { Config } from '@renderhall/config';
import { createRemoteJWKSet, errors, jwtVerify, type JWTVerifyGetKey } from 'jose';
import { z } from 'zod';

const Metadata = z.object({ issuer: z.string(), jwks_uri: z.url() });
const Claims = z.object({
  sub: z.string().min(1).max(255),
  scope: z.union([z.string(), z.array(z.string())]).optional(),
  // Microsoft's and Okta's name for it.
  scp: z.union([z.string(), z.array(z.string())]).optional(),
});

/** We could not judge a token, which is no fault of its holder's. */
export class IssuerUnavailable extends Error {}

/** Checks an issuer's JWT access tokens with its published keys. A token is never sent anywhere. */
export class AccessTokens {
  private keys?: Promise<JWTVerifyGetKey>;

  constructor(private readonly oauth: NonNullable<Config['oauth']>) {}

  /** Gives nothing for a token that is forged, has expired, or is meant for another server. */
  async verify(token: string): Promise<{ subject: string; scopes: string[] } | undefined> {
    const { issuer, audience } = this.oauth;
    try {
      const options = { issuer, audience, requiredClaims: ['exp'], clockTolerance: 30 };
      const claims = Claims.safeParse((await jwtVerify(token, this.keyFor, options)).payload).data;
      return claims && { subject: claims.sub, scopes: [claims.scope ?? claims.scp ?? []].flat().join(' ').split(' ') };
    } catch (error) {
      if (error instanceof IssuerUnavailable) throw error;
      return undefined;
    }
  }

  /** The issuer is first asked when a token needs it, so the server starts, and API keys work, while it is down. */
  private readonly keyFor: JWTVerifyGetKey = async (header, token) => {
    try {
      this.keys ??= discoverKeys(this.oauth.issuer).catch((error: unknown) => {
        this.keys = undefined;
        throw error;
      });
      const keys = await this.keys;
      return await keys(header, token);
    } catch (cause) {
      const tokenErrors = [errors.JWKSNoMatchingKey, errors.JWKSMultipleMatchingKeys, errors.JOSENotSupported];
      if (tokenErrors.some((kind) => cause instanceof kind)) throw cause;
      throw new IssuerUnavailable('The keys of the OAuth issuer could not be read.', { cause });
    }
  };
}

/** RFC 8414 puts an issuer's path after the well-known name, and OpenID Connect puts it before. */
async function discoverKeys(issuer: string): Promise<JWTVerifyGetKey> {
  const { origin, pathname } = new URL(issuer);
  const path = pathname.replace(/\/$/, '');
  for (const place of [`/.well-known/oauth-authorization-server${path}`, `${path}/.well-known/openid-configuration`]) {
    const response = await fetch(origin + place, { signal: AbortSignal.timeout(5000) });
    const metadata = Metadata.safeParse(await response.json().catch(() => undefined)).data;
    if (metadata?.issuer === issuer) return createRemoteJWKSet(new URL(metadata.jwks_uri));
  }
  throw new Error(`No metadata has a jwks_uri and an issuer of exactly ${issuer}.`);
}
