import envPaths from 'env-paths';
import { spawnSync } from 'node:child_process';
import { closeSync, existsSync, mkdirSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { z } from 'zod';
import { CliError } from '../exit.js';

/** What other commands need in order to reach a running stack. */
const Addresses = z.object({ url: z.url(), apiKey: z.string(), settings: z.record(z.string(), z.string()).optional() });
type Addresses = z.infer<typeof Addresses>;

/** The folder that holds all of one local stack: its data, secrets, logs and pid files. */
export class Home {
  readonly folder: string;

  constructor(folder?: string) {
    this.folder = resolve(folder || envPaths('renderhall', { suffix: '' }).data);
  }

  path(...names: string[]): string {
    return join(this.folder, ...names);
  }

  /** A folder of the home that only its owner can enter, made if it is missing. */
  subfolder(...names: string[]): string {
    mkdirSync(this.path(...names), { recursive: true, mode: 0o700 });
    return this.path(...names);
  }

  /** Claims the home until disposed of. The kernel holds the lock, so it ends with this process however that ends. */
  lock(): Disposable {
    // The short wait lets a look by `owner` pass.
    const lock = this.tryLock('--wait', '0.5');
    if (!lock) {
      throw new CliError(
        'failed',
        `Renderhall is already running in ${this.folder}. Stop it with "renderhall down", or set another RENDERHALL_HOME and PORT.`,
      );
    }
    writeFileSync(this.path('run/lock'), `${process.pid}\n`);
    return lock;
  }

  /** The pid of the process that has claimed the home, if one has. */
  owner(): number | undefined {
    using lock = this.tryLock('--shared', '--nonblock');
    return lock ? undefined : Number(readFileSync(this.path('run/lock'), 'utf8')) || undefined;
  }

  private tryLock(...flags: string[]): Disposable | undefined {
    const lock = openSync(join(this.subfolder('run'), 'lock'), 'a');
    const { status } = spawnSync('flock', [...flags, '3'], { stdio: ['ignore', 'ignore', 'inherit', lock] });
    if (status === 0) return { [Symbol.dispose]: () => closeSync(lock) };
    closeSync(lock);
    return undefined;
  }

  /** Those of the stack that ran here last, if any has. */
  readAddresses(): Addresses | undefined {
    const path = this.path('run/addresses.json');
    return existsSync(path) ? Addresses.parse(JSON.parse(readFileSync(path, 'utf8'))) : undefined;
  }

  writeAddresses(addresses: Addresses): void {
    writePrivate(this.path('run/addresses.json'), JSON.stringify(addresses, null, 2));
  }
}

/** Writes a file that only its owner can read, and that no crash leaves half written. */
export function writePrivate(path: string, text: string): void {
  writeFileSync(`${path}.new`, text, { mode: 0o600, flush: true });
  renameSync(`${path}.new`, path);
}
