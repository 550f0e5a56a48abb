/** A target was refused or its transfer failed. The message never holds the target. */
export class TransferError extends Error {
  override readonly name = 'TransferError';

  constructor(
    message: string,
    /** Whether the same request could succeed later. */
    readonly transient = false,
  ) {
    super(message);
  }
}

const ADVICE = {
  'not-run': 'The tool did not run, though the server may have stored some bytes.',
  unknown: 'The outcome is unknown: the tool may have run. Check before calling it again.',
};

/** A call with files that ended without a result. Trying again means a new call, with new consent. */
export class FileCallError extends Error {
  override readonly name = 'FileCallError';

  constructor(
    readonly outcome: keyof typeof ADVICE,
    cause: unknown,
  ) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    super(`${reason.replace(/\.?$/, '.')} ${ADVICE[outcome]}`, { cause });
  }
}

/** Words a network failure by its code alone, because a library's own message can quote the address. */
export function connectionError(error: unknown): TransferError {
  if (error instanceof TransferError) return error;
  const code = (error as { code?: unknown } | undefined)?.code;
  return new TransferError(`The connection failed${typeof code === 'string' ? ` (${code})` : ''}.`, true);
}

export function statusError(status: number): TransferError {
  return new TransferError(`The target answered HTTP ${status}.`, status >= 500 || status === 408 || status === 429);
}
