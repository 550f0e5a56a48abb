import { lookup } from 'node:dns';
import type { LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { TransferError } from './errors.js';

const NOT_PUBLIC = 'The target is on a private address, and its origin is not in allowedOrigins.';
const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');

/** The IANA range of a literal address, such as `loopback`. A host name has none. */
function rangeOf(host: string): string | undefined {
  const address = host.replace(/^\[|\]$/g, '');
  if (!ipaddr.isValid(address)) return undefined;
  const parsed = ipaddr.process(address);
  // ipaddr.js takes all that it does not know for unicast, such as an IPv4 address in the old `::10.0.0.1` form.
  const isUnassigned = parsed instanceof ipaddr.IPv6 && !parsed.match(GLOBAL_IPV6) && parsed.range() === 'unicast';
  return isUnassigned ? 'reserved' : parsed.range();
}

export function isLoopback(url: URL): boolean {
  return url.hostname === 'localhost' || rangeOf(url.hostname) === 'loopback';
}

/** A literal address is never looked up, so `lookupPublic` would not see it. */
export function isPrivateLiteral(url: URL): boolean {
  return (rangeOf(url.hostname) ?? 'unicast') !== 'unicast';
}

export function refusePrivateLiteral(url: URL): void {
  if (isPrivateLiteral(url)) throw new TransferError(NOT_PUBLIC);
}

/** The socket connects to the very answer that is checked here, so a name cannot change its address in between. */
export const lookupPublic: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, options, (error, found, family) => {
    if (error) return callback(error, found, family);
    const addresses = typeof found === 'string' ? [found] : found.map(({ address }) => address);
    const isPublic = addresses.every((address) => rangeOf(address) === 'unicast');
    callback(isPublic ? null : new TransferError(NOT_PUBLIC), found, family);
  });
};
