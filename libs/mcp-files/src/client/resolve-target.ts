import type { Target } from '../wire/targets.js';
import { isLoopback, refusePrivateLiteral } from './addresses.js';
import { TransferError } from './errors.js';
import { checkHeadersAndForm } from './target-headers.js';

const PATH = /^(\/(?!\.\.?(\/|$))[\w.~-]+)+$/;

/** Where targets may point. By default, only at the server's own origin. */
export type TargetPolicy = {
  /** More origins, such as the server's bucket. They are trusted on any address, and over `http` on loopback. */
  allowedOrigins?: string[];
  /** Also allow every `https` origin that is on a public address. */
  allowPublicOrigins?: boolean;
  /** The server's OAuth resource, if that is not its MCP address. */
  canonicalUri?: string;
};

/** Where MCP requests go, and the credential that they carry. A server on stdio has none. */
export type Endpoint = { url: URL; authorization?: string };

/** A target that has passed every check. */
export type Destination = { url: URL; headers: Record<string, string>; publicOnly: boolean };

export function resolveTarget(target: Target, endpoint: Endpoint | undefined, policy: TargetPolicy): Destination {
  checkHeadersAndForm(target);
  const url = addressOf(target, endpoint);
  const isPath = target.path !== undefined;

  const listed = policy.allowedOrigins?.some((origin) => new URL(origin).origin === url.origin) ?? false;
  const ownUrl = endpoint && policy.canonicalUri ? new URL(policy.canonicalUri) : endpoint?.url;
  const own = isPath || url.origin === ownUrl?.origin;
  const trusted = own || listed;

  const plainHttpIsFine = isLoopback(url) ? trusted : isPath && listed;
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && plainHttpIsFine)) {
    throw new TransferError('The target does not use https.');
  }
  if (!trusted && !policy.allowPublicOrigins) {
    throw new TransferError(`The target is on ${url.origin}, which is not in allowedOrigins.`);
  }
  if (!trusted) refusePrivateLiteral(url);

  const headers = { ...target.headers };
  if (target.credentials === 'include') {
    if (!own) throw new TransferError('The target asks for our credential on another origin.');
    if (endpoint?.authorization) headers['authorization'] = endpoint.authorization;
  }
  return { url, headers, publicOnly: !trusted };
}

function addressOf({ url, path }: Target, endpoint: Endpoint | undefined): URL {
  if (url !== undefined && path === undefined) {
    const parsed = URL.parse(url);
    if (!parsed || /^[^/]*\/\/[^/?#]*@/.test(url) || parsed.username || parsed.password) {
      throw new TransferError('The target has a bad url.');
    }
    return parsed;
  }
  if (url !== undefined || path === undefined) throw new TransferError('The target needs one of url and path.');
  if (!PATH.test(path)) throw new TransferError('The target has a bad path.');
  if (!endpoint) throw new TransferError('The target is a path, but this connection has no MCP address.');
  const resolved = new URL(endpoint.url);
  resolved.pathname = resolved.pathname.replace(/\/$/, '') + path;
  return resolved;
}
