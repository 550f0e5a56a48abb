import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';

/** A file that the tool must not run with. The caller gets its message in an `isError` result. */
export class FileError extends Error {
  override readonly name = 'FileError';

  constructor(
    readonly kind: 'invalid' | 'too-large' | 'incomplete',
    message: string,
  ) {
    super(message);
  }
}

/** One answer for every bad state, so that it tells a prober nothing. */
export function invalidState(): ProtocolError {
  return new ProtocolError(
    ProtocolErrorCode.InvalidParams,
    'The requestState is invalid, has expired, was already used, or belongs to another call.',
  );
}
