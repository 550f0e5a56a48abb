const MAX_DEPTH = 5;
const MAX_LENGTH = 8000;

/** What lay behind an error, for the operator: each `cause` on a line. URLs keep only their host, and tokens go. */
export function causeOf(error: Error): string {
  const lines = [error.message];
  for (let cause = error.cause; cause && lines.length < MAX_DEPTH; cause = (cause as Error).cause) {
    lines.push(describe(cause));
  }
  return lines
    .join('\n')
    .replaceAll(/\b([a-z]{2,12}:\/\/)(?:[^\s/]*@)?([^\s/?#'"]*)[^\s'"]*/gi, '$1$2')
    .replaceAll(/\b(Bearer|Credential|Signature)([ =])[\w.~+/=-]{16,}/g, '$1$2…')
    .replaceAll('\0', '')
    .slice(0, MAX_LENGTH)
    .toWellFormed();
}

function describe(cause: unknown): string {
  if (typeof cause === 'string') return cause;
  const { name, code, message } = cause as Partial<NodeJS.ErrnoException>;
  return [name === 'Error' ? code : name, message].filter(Boolean).join(': ');
}
