import { randomBytes } from 'node:crypto';

/** An unguessable id whose prefix says what it names, such as `job_…` or `ast_…`. */
export function newId(prefix: 'acc' | 'key' | 'upl' | 'ast' | 'job' | 'stp' | 'chg'): string {
  return `${prefix}_${randomBytes(16).toString('hex')}`;
}
