import { z } from 'zod';
import { Digest, FileInput } from '../wire/file-input.js';

/** The draft sets no length, but these are quoted in messages and often stored. */
const Claim = z.string().max(2048);

export type FileRules = {
  /** Media types such as `video/*`, and extensions such as `.mov`. With `application/octet-stream`, any bytes pass. */
  accept?: string[];
  maxSize?: number;
  requireDigest?: boolean;
};

/** A parsed file argument. It carries its schema's rules, so what is advertised is what is enforced. */
export type FileArgument = FileInput & { rules: FileRules };

/** The schema of one file in a tool's arguments, marked with `x-mcp-file`. */
export function fileArgument(rules: FileRules = {}) {
  const { requireDigest, ...advertised } = rules;
  return FileInput.extend({
    name: Claim.optional(),
    mimeType: Claim,
    digest: requireDigest ? Digest : Digest.optional(),
  })
    .meta({ 'x-mcp-file': advertised })
    .transform((file): FileArgument => ({ ...file, rules }));
}
