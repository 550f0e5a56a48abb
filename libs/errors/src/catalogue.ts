/** Every error code that a caller can see, and whether trying the same thing again can help. */
export const ERRORS = {
  INVALID_ARGUMENT: { retryable: false, meaning: 'An argument is wrong. The message names its path and the fix.' },
  LIMIT_EXCEEDED: { retryable: false, meaning: 'The request or a file is over one of the server’s limits.' },
  NOT_FOUND: { retryable: false, meaning: 'This account has no such job, asset or source.' },
  IDEMPOTENCY_CONFLICT: { retryable: false, meaning: 'The `idempotencyKey` was used for a different request.' },
  UPLOAD_INCOMPLETE: { retryable: false, meaning: 'A file’s bytes did not all arrive, or failed their digest.' },
  UPLOAD_CONFLICT: { retryable: false, meaning: 'Another request wrote to the upload first.' },
  URL_REFUSED: { retryable: false, meaning: 'A URL is not https, or leads to a private address.' },
  FETCH_FAILED: { retryable: false, meaning: 'A URL did not give a whole file.' },
  ASSET_IN_USE: { retryable: false, meaning: 'An unfinished job needs the asset.' },
  MEDIA_UNREADABLE: { retryable: false, meaning: 'A file is damaged, cut short or not media.' },
  NOT_CONFIGURED: { retryable: false, meaning: 'The operator has not set up a provider, or has not priced it.' },
  OVER_BUDGET: { retryable: false, meaning: 'The job would pass its `maxCostUsd` or the account’s monthly cap.' },
  GENERATION_FAILED: { retryable: false, meaning: 'A provider refused a request, failed at it, or lost its result.' },
  OUTCOME_UNKNOWN: {
    retryable: false,
    meaning: 'A paid request got no answer. It may have run, so it was not resent.',
  },
  PROVIDER_UNAVAILABLE: { retryable: true, meaning: 'A provider could not be reached, or was too busy.' },
  CHECK_FAILED: { retryable: true, meaning: 'A rendered file did not match its plan, so it was not published.' },
  RENDER_FAILED: { retryable: true, meaning: 'ffmpeg failed or stopped making progress.' },
  DISK_FULL: { retryable: true, meaning: 'The server had too little scratch space.' },
  STORAGE_UNAVAILABLE: { retryable: true, meaning: 'The bucket could not be read or written.' },
  DATABASE_UNAVAILABLE: { retryable: true, meaning: 'Postgres could not be reached, or was too busy.' },
  QUEUE_UNAVAILABLE: { retryable: true, meaning: 'Valkey could not be reached.' },
  WORKER_LOST: { retryable: false, meaning: 'Workers died repeatedly while running the job.' },
  INTERNAL: { retryable: true, meaning: 'A fault in the server. Its log has the cause.' },
} as const satisfies Record<string, { retryable: boolean; meaning: string }>;

export type ErrorCode = keyof typeof ERRORS;
