import { createHash } from 'node:crypto';
import { EncryptJWT, jwtDecrypt } from 'jose';
import type { FileInput } from '../wire/file-input.js';
import type { DownloadTarget, Target, UploadTarget } from '../wire/targets.js';

export type Contents = {
  state: { state: string; uploadsAsked: boolean };
  upload: { target: UploadTarget; file: FileInput };
  resumable: { target: Target; size: number };
  download: { target: DownloadTarget };
};

/** Only an outer bound: upstream's own states and targets expire when it says. */
const LIFETIME = '7 days';

/** Wraps upstream's states and targets so that one caller alone can use them and none can read them. */
export class Tickets {
  private readonly key: Uint8Array;

  constructor(
    secret: string | Uint8Array,
    private readonly principal: string,
  ) {
    this.key = createHash('sha256').update(secret).digest();
  }

  seal<Kind extends keyof Contents>(kind: Kind, contents: Contents[Kind]): Promise<string> {
    return new EncryptJWT({ contents, aud: kind, sub: this.principal })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setExpirationTime(LIFETIME)
      .encrypt(this.key);
  }

  /** Gives nothing for a ticket that is forged, expired, of another kind or another caller's. */
  async open<Kind extends keyof Contents>(kind: Kind, ticket: string): Promise<Contents[Kind] | undefined> {
    const expected = { audience: kind, subject: this.principal, keyManagementAlgorithms: ['dir' as const] };
    const opened = await jwtDecrypt<{ contents: Contents[Kind] }>(ticket, this.key, expected).catch(() => undefined);
    return opened?.payload.contents;
  }

  /** A target on the relay. It takes the caller's credential, which is how the principal is checked on use. */
  async target<Kind extends Exclude<keyof Contents, 'state'>>(kind: Kind, contents: Contents[Kind]): Promise<Target> {
    const path = `/${kind}/${await this.seal(kind, contents)}`;
    return { path, credentials: 'include', expiresAt: contents.target.expiresAt };
  }
}
