import { S3Client, S3ServiceException } from '@aws-sdk/client-s3';
import type { Config } from '@renderhall/config';
import { AppError } from '@renderhall/errors';

/** A bucket, and the client that reaches it. */
export type Bucket = { client: S3Client; name: string };

/** The bucket answered, and has nothing under that key. */
export class ObjectMissing extends AppError {
  constructor(readonly key: string) {
    super('STORAGE_UNAVAILABLE', 'A stored file is missing from the bucket.');
  }
}

/** A connection that is silent for `idleMs` is dropped. With 0, the caller watches it instead. */
export function openBucket({ endpoint, region, credentials, bucket, timeoutMs }: Config['s3'], idleMs: number): Bucket {
  // With the SDK's 50 sockets, 50 slow downloads would hold up every other request.
  const agent = { maxSockets: Infinity };
  const client = new S3Client({
    endpoint,
    region,
    credentials,
    forcePathStyle: endpoint !== undefined,
    // Servers other than AWS disagree with the SDK about its default checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    // Without one, the SDK prints to the console whenever a part fails. We retry those and report the rest.
    logger: { debug() {}, info() {}, warn() {}, error() {} },
    // It would cost each part a new connection and a round trip.
    expectContinueHeader: false,
    requestHandler: { connectionTimeout: timeoutMs, socketTimeout: idleMs, httpAgent: agent, httpsAgent: agent },
  });
  return { client, name: bucket };
}

export function unavailable(cause: unknown): AppError {
  return new AppError('STORAGE_UNAVAILABLE', 'Storage could not be read or written. Try again.', { cause });
}

/** Waits for a request, and blames its failure on the bucket unless `signal` stopped it. */
export async function answer<T>(request: Promise<T>, signal?: AbortSignal): Promise<T> {
  try {
    return await request;
  } catch (error) {
    signal?.throwIfAborted();
    throw unavailable(error);
  }
}

/** For `catch`: turns S3's errors of those names into `undefined`. */
export function ignoring(...names: string[]) {
  return (error: unknown): undefined => {
    if (!(error instanceof S3ServiceException && names.includes(error.name))) throw error;
  };
}
