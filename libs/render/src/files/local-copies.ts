import { randomUUID } from 'node:crypto';
import { link, open, rm, stat, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { Prop, Workspace } from '@renderhall/ffmpeg';
import { ObjectStore, type ByteRange } from '@renderhall/storage';
import { LRUCache } from 'lru-cache';
import { Scratch } from './scratch.js';

export type StoredFile = { key: string; size: number };
type Copy = { path: string; size: number; whole: Promise<Prop | void> };
type Fill = (path: string) => Copy['whole'];

const KEPT_BYTES = 2e9;
const LARGEST_BYTES = KEPT_BYTES / 8;
const KEPT_MS = 10 * 60_000;

/**
 * Objects that this worker has lately read or written. A key never changes its bytes, so a copy is never stale.
 * Steps get hard links, which stay whole if the copy is evicted under them.
 */
@Injectable()
export class LocalCopies {
  private readonly copies = new LRUCache<string, Copy>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ size }) => Math.max(1, size),
    ttl: KEPT_MS,
    ttlAutopurge: true,
    dispose: ({ path, whole }) => void whole.finally(() => rm(path, { force: true })).catch(() => {}),
  });

  constructor(
    private readonly objects: ObjectStore,
    private readonly scratch: Scratch,
  ) {}

  /** Gives the object as a file in the step's folder. Steps that ask at once share one download. */
  async fetch(file: StoredFile, { dir, signal }: Workspace): Promise<string> {
    const path = join(dir, randomUUID());
    const direct = () => this.objects.getFile(file.key, path, { signal });
    if (file.size > LARGEST_BYTES) await direct();
    else
      await this.use(
        file,
        (to) => this.objects.getFile(file.key, to),
        (copy) => link(copy.path, path),
      ).catch(direct);
    return path;
  }

  /** Gives a prop as a file in the step's folder, making it only if this worker has not lately done so. */
  remember(key: string, make: () => Promise<Prop>, { dir }: Workspace): Promise<Prop> {
    const path = join(dir, randomUUID());
    const fill = async (to: string) => {
      const made = await make();
      await link(made.path, to);
      return made;
    };
    const take = async (copy: Copy) => {
      await link(copy.path, path);
      const { size } = await stat(path);
      if (this.copies.peek(key) === copy)
        this.copies.set(key, { ...copy, size }, { noDisposeOnSet: size <= KEPT_BYTES });
      return { ...(await copy.whole), path };
    };
    // Its size is known only once it is made. That may fail because the step that was making it was cancelled.
    return this.use({ key, size: 0 }, fill, take).catch(make);
  }

  /** Opens part of an object. An open file stays whole if its copy is evicted. */
  openPart(objectKey: string, range: Required<ByteRange>): Promise<FileHandle> {
    const part = { key: `${objectKey} ${range.start}`, size: range.end - range.start + 1 };
    return this.use(
      part,
      (to) => this.objects.getFile(objectKey, to, { range }),
      ({ path }) => open(path),
    );
  }

  /** Saves the download of an object that this worker has just made. */
  async keep(file: StoredFile, path: string): Promise<void> {
    if (file.size <= LARGEST_BYTES) await this.add(file, (to) => link(path, to)).whole;
  }

  clear(): void {
    this.copies.clear();
  }

  /** Waits for a copy, which is filled if there is none, and forgets it if anything fails. */
  private async use<T>(file: StoredFile, fill: Fill, take: (copy: Copy) => Promise<T>): Promise<T> {
    const copy = this.copies.get(file.key) ?? this.add(file, fill);
    try {
      await copy.whole;
      return await take(copy);
    } catch (error) {
      this.copies.delete(file.key);
      throw error;
    }
  }

  private add({ key, size }: StoredFile, fill: Fill): Copy {
    const path = join(this.scratch.own, `copy-${randomUUID()}`);
    const copy = { path, size, whole: fill(path) };
    this.copies.set(key, copy);
    return copy;
  }
}
