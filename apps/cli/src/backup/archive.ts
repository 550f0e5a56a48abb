import { createHash } from 'node:crypto';
import { createReadStream, existsSync, globSync, readFileSync, rmSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { parseEnv } from 'node:util';
import type { Config } from '@renderhall/config';
import { z } from 'zod';
import { CliError } from '../exit.js';
import { writePrivate } from '../stack/home.js';

/** Names in a manifest become paths, so none may lead out of the folder. */
const Key = z.string().refine((key) => key.split('/').every((name) => !['', '.', '..'].includes(name)));
const Entry = z.object({ key: Key, size: z.int().min(0), sha256: z.string().nullable() });
const Manifest = z.object({
  /** Tells one service's database from another's. A restored one keeps it. */
  serviceId: z.string(),
  takenAt: z.string(),
  dump: z.string().regex(/^database-\d+\.dump$/),
  objects: z.array(Entry),
});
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
    if (!existsSync(path)) return undefined;
    const text = readFileSync(path, 'utf8');
    try {
      return Manifest.parse(JSON.parse(text));
    } catch {
      throw new CliError('badInput', `${path} is damaged, or is not from a backup of Renderhall.`);
    }
  }

  /** Bringing a backup up to date deletes files, which must never be another service's, or a person's own. */
  refuseIfForeign(serviceId: string): void {
    const manifest = this.readManifest();
    const isForeign = manifest
      ? manifest.serviceId !== serviceId
      : existsSync(this.path('objects')) && this.dumps().length === 0;
    if (!isForeign) return;
    const content = manifest ? 'a backup of another service' : 'a folder named objects that is no backup';
    throw new CliError('badInput', `${this.folder} holds ${content}, so nothing was changed. Name a new folder.`);
  }

  /** Makes this the backup, and then removes what earlier ones left, finished or not. */
  commit(manifest: Manifest): void {
    writePrivate(this.path('manifest.json'), JSON.stringify(manifest));
    const kept = new Set([this.path(manifest.dump), ...manifest.objects.map(({ key }) => this.path('objects', key))]);
    const objects = globSync('objects/**', { cwd: this.folder, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));
    for (const path of [...this.dumps(), ...objects]) if (!kept.has(path)) rmSync(path);
  }

  readSecrets(): NodeJS.ProcessEnv {
    const path = this.path('secrets.env');
    if (!existsSync(path)) throw new CliError('badInput', `${path} is missing. Put it back from another copy.`);
    return parseEnv(readFileSync(path, 'utf8'));
  }

  /** What clients and links depend on. The servers' own passwords are made afresh wherever it is restored. */
  writeSecrets({ firstKey, operatorKey, secret }: Config['api']): void {
    const secrets = { RENDERHALL_API_KEY: firstKey, RENDERHALL_OPERATOR_KEY: operatorKey, RENDERHALL_SECRET: secret };
    // `docker run --env-file` would keep quotes, so a generated value has none.
    const quoted = (value: string) => (/^\w+$/.test(value) ? value : `'${value}'`);
    const lines = Object.entries(secrets).map(([name, value]) => (value ? `${name}=${quoted(value)}\n` : ''));
    writePrivate(this.path('secrets.env'), lines.join(''));
  }

  private dumps(): string[] {
    return globSync('database-+([0-9]).dump', { cwd: this.folder }).map((name) => this.path(name));
  }
}

export async function hasSize(path: string, size: number): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.size === size;
}

/** Whether a file has the entry's size, and its hash if it has one. */
export async function isIntact(path: string, { size, sha256 }: Entry): Promise<boolean> {
  if (!(await hasSize(path, size))) return false;
  if (!sha256) return true;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex') === sha256;
}
