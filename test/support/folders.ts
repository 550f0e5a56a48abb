import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';

/** A new, empty folder, removed when the run ends unless KEEP_TEST_FILES is set. */
export function tempFolder(name = 'files'): string {
  return mkdtempSync(join(process.env.TEST_FOLDER!, `${name}-`));
}
