import { AppError } from '@renderhall/errors';
import { isPrivateLiteral } from '@renderhall/mcp-files';

/** Messages name only the origin, since the rest of a URL is often a credential. */
export function privateAddress(subject: string, { origin }: URL): AppError {
  const fix = 'Use a public one, or have the operator add the origin to RENDERHALL_PRIVATE_ORIGINS.';
  return new AppError('URL_REFUSED', `${subject} leads to ${origin}, which is a private address. ${fix}`);
}

/** All that can be judged of a URL with no look-up. The address behind a name is judged when it is connected to. */
export function vetUrl(subject: string, url: URL | null, privateOrigins: string[]): URL {
  if (!url || !/^https?:$/.test(url.protocol)) throw new AppError('URL_REFUSED', `${subject} is not an https URL.`);
  if (url.username || url.password) {
    throw new AppError('URL_REFUSED', `${subject} has a user name or password in its URL. Use a signed URL instead.`);
  }
  if (privateOrigins.includes(url.origin)) return url;
  if (isPrivateLiteral(url)) throw privateAddress(subject, url);
  if (url.protocol === 'https:') return url;
  throw new AppError('URL_REFUSED', `${subject} leads to ${url.origin}, which is not https.`);
}
