import { mkdirSync, mkdtempSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, stat, statfs, utimes, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Config } from '@renderhall/config';
import { diskFull, type Workspace } from '@renderhall/ffmpeg';

const PREFIX = 'renderhall-worker-';
const THREADS = 4;
const SPARE_BYTES = 100e6;
/** Soon enough that the step that was lost with a folder gets its room back before it runs out of attempts. */
const ABANDONED_AFTER_MS = 60_000;

export type StepFolder = Workspace & AsyncDisposable;

/** This worker's files in progress. Workers may share the scratch folder, so each keeps to a folder of its own. */
@Injectable()
export class Scratch implements OnApplicationShutdown {
  private readonly root: string;
  private readonly threads: number;
  private reservedBytes = 0;
  readonly own: string;

  constructor({ worker }: Config) {
    this.root = worker.scratch;
    this.threads = Math.min(worker.cores, THREADS);
    mkdirSync(this.root, { recursive: true });
    this.own = mkdtempSync(join(this.root, PREFIX));
  }

  async open(signal: AbortSignal): Promise<StepFolder> {
    await this.restore();
    const dir = await mkdtemp(join(this.own, 'step-'));
    const remove = () => rm(dir, { recursive: true, force: true, maxRetries: 3 });
    return { dir, signal, threads: this.threads, cacheDir: join(this.own, 'cache'), [Symbol.asyncDispose]: remove };
  }

  /** Fails before the work, not at its end, when the disk cannot hold this much beside what others have reserved. */
  async reserve(bytes: number): Promise<Disposable> {
    if ((await this.space()).freeBytes - this.reservedBytes < bytes + SPARE_BYTES) throw diskFull();
    this.reservedBytes += bytes;
    return { [Symbol.dispose]: () => (this.reservedBytes -= bytes) };
  }

  async space(): Promise<{ freeBytes: number; totalBytes: number }> {
    const { bavail, blocks, bsize } = await statfs(this.root);
    return { freeBytes: bavail * bsize, totalBytes: blocks * bsize };
  }

  /** Shows other workers, and a health check, that this one lives. */
  async touch(): Promise<void> {
    await this.restore();
    await utimes(this.own, new Date(), new Date());
    await writeFile(join(this.root, 'alive'), '');
  }

  /** Removes the folders of workers that were killed. */
  async sweep(): Promise<void> {
    for (const name of await readdir(this.root)) {
      if (!name.startsWith(PREFIX) || name === basename(this.own)) continue;
      const folder = join(this.root, name);
      const found = await stat(folder).catch(() => undefined);
      const isAbandoned = found && found.uid === process.getuid?.() && found.mtimeMs < Date.now() - ABANDONED_AFTER_MS;
      if (isAbandoned) await rm(folder, { recursive: true, force: true });
    }
  }

  async onApplicationShutdown(): Promise<void> {
    await rm(this.own, { recursive: true, force: true });
  }

  /** A worker that was frozen for long enough may have had its folder swept. */
  private async restore(): Promise<void> {
    await mkdir(this.own, { recursive: true, mode: 0o700 });
  }
}
