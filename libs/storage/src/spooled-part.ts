import { randomUUID } from 'node:crypto';
import { mkdir, open, unlink, writeFile, type FileHandle } from 'node:fs/promises';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { AppError } from '@renderhall/errors';
import type { Content } from './content.js';
import type { MemoryBudget } from './memory-budget.js';
import { passing, READ_BYTES } from './spent-buffers.js';

/** How long a sender may take to fill a part in memory. */
const PATIENCE_MS = 2000;

/** A part being gathered. It is in memory while the budget lasts and its sender is quick, and otherwise on disk. */
export class SpooledPart implements Content, AsyncDisposable {
  size = 0;
  private blocks: Buffer[] = [];
  private file?: FileHandle;
  /** Set once the part is bound for disk, and settled when all its bytes so far are there. */
  private written?: Promise<void>;
  private patience?: NodeJS.Timeout;

  constructor(
    private readonly memory: MemoryBudget,
    private readonly folder: string,
  ) {}

  async append(bytes: Buffer): Promise<void> {
    this.patience ??= setTimeout(() => this.moveToDisk(), PATIENCE_MS);
    const rest = this.written ? bytes : this.copyToMemory(bytes);
    if (rest.length === 0) return;
    this.moveToDisk();
    this.size += rest.length;
    this.written = this.written!.then(() => this.file!.appendFile(rest).catch(blameDisk));
    await this.written;
  }

  /** Ends the gathering. From here on only the bucket keeps the part waiting, so it stays where it is. */
  async seal(): Promise<void> {
    clearTimeout(this.patience);
    await this.written;
  }

  open(): Readable {
    return Readable.from(this.file ? this.readBack(this.file) : this.inMemory());
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.seal().catch(() => {});
    this.memory.giveBack(this.blocks.splice(0));
    await this.file?.close();
  }

  /** Gives what there was no room for. */
  private copyToMemory(bytes: Buffer): Buffer {
    while (bytes.length > 0) {
      const at = this.size % this.memory.blockBytes;
      const block = at === 0 ? this.memory.borrow() : this.blocks.pop();
      if (!block) break;
      this.blocks.push(block);
      const copied = bytes.copy(block, at);
      this.size += copied;
      bytes = bytes.subarray(copied);
    }
    return bytes;
  }

  private inMemory(): Buffer[] {
    return this.blocks.map((block, index) => block.subarray(0, this.size - index * block.length));
  }

  private moveToDisk(): void {
    this.written ??= this.startFile(this.inMemory())
      .catch(blameDisk)
      .finally(() => this.memory.giveBack(this.blocks.splice(0)));
    // The next `append` or `seal` throws it.
    this.written.catch(() => {});
  }

  /** The file has no name, so it goes when it is closed, even by this process's death. */
  private async startFile(start: Buffer[]): Promise<void> {
    const path = join(this.folder, `renderhall-part-${randomUUID()}`);
    await mkdir(this.folder, { recursive: true });
    this.file = await open(path, 'ax+', 0o600);
    await unlink(path);
    await writeFile(this.file, start);
  }

  /** A read stream would close the file when it is destroyed, and a retry needs it again. */
  private async *readBack(file: FileHandle): AsyncGenerator<Buffer> {
    for (let position = 0; position < this.size; position += READ_BYTES) {
      const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(READ_BYTES), { position });
      yield passing(buffer.subarray(0, bytesRead));
    }
  }
}

function blameDisk(cause: NodeJS.ErrnoException): never {
  if (cause.code !== 'ENOSPC' && cause.code !== 'EDQUOT') throw cause;
  throw new AppError('DISK_FULL', 'The server has no scratch space left for this upload. Try again.', { cause });
}
