import type { UploadForm, Target } from '../wire/targets.js';
import { TransferError } from './errors.js';

const anyOf = (...names: string[]) => new RegExp(`^(${names.join('|')})$`, 'i');

const NEVER = anyOf(
  'authorization|cookie2?|set-cookie|proxy-.*|sec-.*',
  'accept-charset|accept-encoding|access-control-request-(headers|method)|date|dnt|origin|referer',
  'connection|content-length|expect|host|keep-alive|te|trailer|transfer-encoding|upgrade|via',
);
/** These could steer a request that the server's own proxy trusts to another route. */
const REROUTING = anyOf(
  'forwarded|x-forwarded-.*|x-(original|rewrite)-url|x-http-method(-override)?|x-method-override',
);
const DESCRIBES_BODY = anyOf('content-(type|encoding|range|digest)|repr-digest');
const OVERRIDES_METHOD = anyOf('x-http-method(-override)?|x-method-override');

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^(?![ \t])[\t\x20-\x7e\x80-\xff]*(?<![ \t])$/;
const FIELD_NAME = /^[^\p{Cc}"\\]+$/u;

/** Refuses a target whose headers or form would let a server smuggle something into our request. */
export function checkHeadersAndForm(target: Target & { method?: string; form?: UploadForm }): void {
  const trusted = target.path !== undefined || target.credentials === 'include';

  for (const [name, value] of Object.entries(target.headers ?? {})) {
    if (!HEADER_NAME.test(name) || !HEADER_VALUE.test(value)) throw new TransferError('The target has a bad header.');
    const forbidden =
      NEVER.test(name) ||
      (trusted && REROUTING.test(name)) ||
      (target.form && DESCRIBES_BODY.test(name)) ||
      (OVERRIDES_METHOD.test(name) && /\b(connect|trace|track)\b/i.test(value));
    if (forbidden) throw new TransferError('The target sets a header that it may not.');
  }

  if (target.form && (target.method !== 'POST' || !isSafeForm(target.form))) {
    throw new TransferError('The target has a bad form.');
  }
}

function isSafeForm({ fields, fileField }: UploadForm): boolean {
  const isSafe = (name: string, value: string) =>
    FIELD_NAME.test(name) && name !== fileField && !['\r', '\n', '\0'].some((character) => value.includes(character));
  return FIELD_NAME.test(fileField) && fields.every(({ name, value }) => isSafe(name, value));
}
