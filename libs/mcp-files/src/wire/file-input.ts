import { MIMEType } from 'node:util';
import { z } from 'zod';

export const UNKNOWN_TYPE = 'application/octet-stream';

export const Digest = z.strictObject({ algorithm: z.literal('sha-256'), value: z.string().regex(/^[\w-]{43}$/) });
export type Digest = z.infer<typeof Digest>;

/** A file as it appears in a tool's arguments. With no `data`, its bytes travel out of band. */
export const FileInput = z.object({
  id: z.string().min(1).max(128),
  name: z.string().optional(),
  mimeType: z.string(),
  size: z.int().min(0),
  digest: Digest.optional(),
  data: z.string().optional(),
});
export type FileInput = z.infer<typeof FileInput>;

export function needsUpload(file: FileInput): boolean {
  return file.size > 0 && file.data === undefined;
}

export function toDigest(sha256Hex: string): Digest {
  return { algorithm: 'sha-256', value: Buffer.from(sha256Hex, 'hex').toString('base64url') };
}

/** A claimed media type without its parameters, safe to put in a header. */
export function plainType(mimeType: string): string {
  try {
    return new MIMEType(mimeType).essence;
  } catch {
    return UNKNOWN_TYPE;
  }
}
