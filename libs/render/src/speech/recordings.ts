import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { Injectable } from '@nestjs/common';
import { Database, type CacheEntry } from '@renderhall/database';
import { subfolder, type OpenSource } from '@renderhall/ffmpeg';
import { ObjectMissing, ObjectStore } from '@renderhall/storage';
import { recordingOf, SPEECH_RATE, toSamples, voicedSound, type Script, type SourceFile } from '@renderhall/timeline';
import { LocalCopies } from '../files/local-copies.js';
import { Scratch } from '../files/scratch.js';
import type { StepContext } from '../step-context.js';

/** A voiced line's object, and the samples of it and of the quiet after it. */
type Piece = [key: string, samples: number, pause: number];

const SAMPLE_BYTES = 2;
const FETCHED_AT_ONCE = 16;

/**
 * Voiced lines, end to end, as a source. A recording is stored only as the list of its lines, and is put together on
 * the disk of a worker that needs it, so a corrected sentence stores one sentence.
 */
@Injectable()
export class Recordings {
  constructor(
    private readonly db: Database,
    private readonly objects: ObjectStore,
    private readonly copies: LocalCopies,
    private readonly scratch: Scratch,
  ) {}

  /** `lines` has the cache entry of each of the script's lines. */
  async describe(script: Script, lines: CacheEntry[], { claim: { job } }: StepContext): Promise<SourceFile> {
    const pieces = lines.map(({ objectKey, size }, index): Piece => [
      objectKey!,
      Number(size) / SAMPLE_BYTES,
      toSamples(script.lines[index]!.pause),
    ]);
    const hash = createHash('sha256').update(JSON.stringify(pieces)).digest('hex');
    const sources = script.source ? [script.source] : [];
    const use = { usedBy: job.id, lastUsedAt: new Date(), sources };
    await this.db.cacheEntry.upsert({
      where: { hash },
      create: { hash, accountId: job.accountId, size: 0, result: pieces, madeBy: job.id, ...use },
      update: use,
      select: { hash: true },
    });
    // Naming the script too makes deleting it purge the soundtracks that were made of this.
    return recordingOf(
      script,
      [hash, ...sources].join('+'),
      pieces.map(([, samples]) => samples),
    );
  }

  async open(id: string, { claim, workspace }: StepContext): Promise<OpenSource> {
    const where = { hash: id.split('+')[0]!, accountId: claim.job.accountId };
    const pieces = (await this.db.cacheEntry.findUniqueOrThrow({ where })).result as Piece[];
    const samples = pieces.reduce((sum, [, length, pause]) => sum + length + pause, 0);
    const make = async () => {
      using _ = await this.scratch.reserve(samples * SAMPLE_BYTES);
      const path = join((await subfolder(workspace)).dir, 'recording');
      await pipeline(this.wav(pieces, samples, workspace.signal), createWriteStream(path));
      return { path };
    };
    const { path } = await this.copies.remember(id, make, workspace);
    return { ...voicedSound(samples), location: path };
  }

  private async *wav(pieces: Piece[], samples: number, signal: AbortSignal): AsyncGenerator<Buffer> {
    yield wavHeader(samples * SAMPLE_BYTES);
    for (let at = 0; at < pieces.length; at += FETCHED_AT_ONCE) {
      const some = pieces.slice(at, at + FETCHED_AT_ONCE);
      const fetched = await Promise.all(some.map(([key]) => this.fetch(key, signal)));
      for (const [index, [, , pause]] of some.entries())
        yield Buffer.concat([fetched[index]!, Buffer.alloc(pause * SAMPLE_BYTES)]);
    }
  }

  private async fetch(objectKey: string, signal: AbortSignal): Promise<Buffer> {
    try {
      return await buffer(await this.objects.get(objectKey, { signal }));
    } catch (error) {
      // The line is voiced again the next time that a plan needs it.
      if (error instanceof ObjectMissing) await this.db.cacheEntry.deleteMany({ where: { objectKey } });
      throw error;
    }
  }
}

/** A size that is too large for the header is written as its greatest, which ffmpeg takes to mean "to the end". */
function wavHeader(bytes: number): Buffer {
  const words = (...values: number[]) =>
    Buffer.from(new Uint32Array(values.map((value) => Math.min(value, 2 ** 32 - 1))).buffer);
  const [MONO_PCM, SIXTEEN_BIT] = [0x1_0001, 0x10_0002];
  const format = words(16, MONO_PCM, SPEECH_RATE, SPEECH_RATE * SAMPLE_BYTES, SIXTEEN_BIT);
  return Buffer.concat([
    Buffer.from('RIFF'),
    words(bytes + 36),
    Buffer.from('WAVEfmt '),
    format,
    Buffer.from('data'),
    words(bytes),
  ]);
}
