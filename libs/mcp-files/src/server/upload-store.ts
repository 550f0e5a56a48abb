import type { FileInput } from '../wire/file-input.js';
import type { UploadTarget } from '../wire/targets.js';
import type { Measured } from './file-checks.js';

/** The storage behind uploads, shared by every instance of a server. `Stored` is what a tool gets for each file. */
export interface UploadStore<Stored extends Measured> {
  /**
   * Makes room for one file in staging. The target should take one write of exactly `file.size` bytes, and must
   * stop working at `expiresAt`. Keep the bytes until then.
   */
  stage(
    file: FileInput,
    principal: string,
    expiresAt: Date,
  ): Promise<{ uploadId: string; target: Omit<UploadTarget, 'fileId'> }>;

  /** Sees all of a call's staged files before their targets are sent. Throw to refuse them, as for a quota. */
  reserve?(staged: { file: FileInput; uploadId: string }[], principal: string): Promise<void>;

  /** What has arrived, as measured by the server or its storage, and no longer writable. */
  find(uploadId: string, principal: string): Promise<Stored | undefined>;

  /** Whether a tool has consumed this state. See `Received.consume`. */
  isConsumed(stateId: string): Promise<boolean>;
}
