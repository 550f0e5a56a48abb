import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import { z } from 'zod';
import { CliError } from '../exit.js';
import { writePrivate } from '../stack/home.js';

const Entry = z.object({ key: z.string(), size: z.number(), sha256: z.string().nullable() });
const Manifest = z.object({ takenAt: z.string(), dump: z.string(), objects: z.array(Entry) });
export type Entry = z.infer<typeof Entry>;
export type Manifest = z.infer<typeof Manifest>;

/** How many objects are copied at once. */
export const TRANSFERS = 4;

/** A backup's folder. The manifest is written last, so it always names a whole backup. */
export class Archive {
  readonly folder: string;

  constructor(folder: string) {
    this.folder = resolve(folder);
  }

  path(...names: string[]): string {
    return join(this.folder, ...names);
  }

  readManifest(): Manifest | undefined {
    const path = this.path('manifest.json');
    return existsSync(path) ? Manifest.parse(JSON.parse(readFileSync(path, 'utf8'))) : undefined;
  }

  writeManifest(manifest: Manifest): void {
    writePrivate(this.path('manifest.json'), JSON.stringify(manifest));
  }
}

/** Whether a file has the entry's size, and its hash if it has one. */
export async function isIntact(path: string, { size, sha256 }: Entry): Promise<boolean> {
  if ((await stat(path).catch(() => undefined))?.size !== size) return false;
  if (!sha256) return true;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex') === sha256;
}

/** The password goes in the environment, since anyone can read a command line. */
export async function runPostgresTool(tool: 'pg_dump' | 'pg_restore', databaseUrl: string, args: string[]) {
  const url = new URL(databaseUrl);
  const env = { ...process.env, PGPASSWORD: decodeURIComponent(url.password) };
  url.password = '';
  await promisify(execFile)(tool, [`--dbname=${url.href}`, '--no-owner', '--no-acl', ...args], { env }).catch(
    (error: Error & { stderr?: string }) => {
      throw new CliError('failed', error.stderr?.trim() || `${tool} could not be run: ${error.message}`);
    },
  );
}
