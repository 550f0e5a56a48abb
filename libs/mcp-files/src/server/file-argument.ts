import { Digest, FileInput } from '../wire/file-input.js';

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
  return FileInput.extend({ digest: requireDigest ? Digest : Digest.optional() })
    .meta({ 'x-mcp-file': advertised })
    .transform((file): FileArgument => ({ ...file, rules }));
}
