import { randomUUID } from 'node:crypto';
import { link, open, rm, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { Injectable } from '@nestjs/common';
import type { Prop, Workspace } from '@renderhall/ffmpeg';
import { ObjectStore, type ByteRange } from '@renderhall/storage';
import { LRUCache } from 'lru-cache';
import { Scratch } from './scratch.js';

export type StoredFile = { key: string; size: number };
type Copy = { path: string; size: number; whole: Promise<Prop['warnings'] | void> };

const KEPT_BYTES = 2e9;
/** A prop’s size is not known until it is made. This is a 4K still's. */
const USUAL_PROP_BYTES = 12e6;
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
  async fetch({ key, size }: StoredFile, { dir, signal }: Workspace): Promise<string> {
    const path = join(dir, randomUUID());
    const copy = this.copies.get(key) ?? this.add({ key, size }, (to) => this.objects.getFile(key, to));
    try {
      if (copy) return await copy.whole.then(() => link(copy.path, path)).then(() => path);
    } catch {
      this.copies.delete(key);
    }
    await this.objects.getFile(key, path, { signal });
    return path;
  }

  /** Gives a prop as a file in the step's folder, making it only if this worker has not lately done so. */
  async remember(key: string, make: () => Promise<Prop>, { dir }: Workspace): Promise<Prop> {
    const fill = async (to: string) => {
      const { path, warnings } = await make();
      await link(path, to);
      return warnings;
    };
    const copy = this.copies.get(key) ?? this.add({ key, size: USUAL_PROP_BYTES }, fill)!;
    const path = join(dir, randomUUID());
    try {
      const warnings = (await copy.whole) ?? undefined;
      return await link(copy.path, path).then(() => ({ path, warnings }));
    } catch {
      // The step that was making it may have been cancelled.
      this.copies.delete(key);
      return make();
    }
  }

  /** Opens part of an object. An open file stays whole if its copy is evicted. */
  async openPart(objectKey: string, range: Required<ByteRange>): Promise<FileHandle> {
    const part = { key: `${objectKey} ${range.start}`, size: range.end - range.start + 1 };
    const copy = this.copies.get(part.key) ?? this.add(part, (to) => this.objects.getFile(objectKey, to, { range }))!;
    try {
      await copy.whole;
      return await open(copy.path);
    } catch (error) {
      this.copies.delete(part.key);
      throw error;
    }
  }

  /** Saves the download of an object that this worker has just made. */
  async keep(file: StoredFile, path: string): Promise<void> {
    await this.add(file, (to) => link(path, to))?.whole;
  }

  private add({ key, size }: StoredFile, fill: (path: string) => Copy['whole']): Copy | undefined {
    if (size > KEPT_BYTES / 8) return undefined;
    const path = join(this.scratch.own, `copy-${randomUUID()}`);
    const copy = { path, size, whole: fill(path) };
    this.copies.set(key, copy);
    return copy;
  }
}
