import { open, type FileHandle } from 'node:fs/promises';
import { malformed, recordOf, setsIn } from './avcc.js';

// ffmpeg keeps only the first file's parameter sets when it joins several, so the others' are added to that one
// beforehand. Each piece is an MP4 of one track with its index last, as ffmpeg writes it.

const HEAD_BYTES = 8;
/** Each box on the way to avcC, and how much of its body comes before its children. */
const PATH = Object.entries({ moov: 0, trak: 0, mdia: 0, minf: 0, stbl: 0, stsd: 8, avc1: 78, avcC: 0 });

async function readIndex(file: FileHandle): Promise<{ moov: Buffer; moovAt: number }> {
  const read = async (at: number, length: number) => (await file.read(Buffer.alloc(length), 0, length, at)).buffer;
  const { size: end } = await file.stat();
  for (let at = 0; at < end;) {
    const head = await read(at, 2 * HEAD_BYTES);
    const size = head.readUInt32BE() === 1 ? Number(head.readBigUInt64BE(HEAD_BYTES)) : head.readUInt32BE();
    if (size < HEAD_BYTES || at + size > end) break;
    if (head.toString('latin1', 4, 8) === 'moov') return { moov: await read(at, size), moovAt: at };
    at += size;
  }
  throw malformed('index');
}

/** Where each box of the path starts, and where the last one's body lies. */
function locate(moov: Buffer): { boxesAt: number[]; start: number; end: number } {
  let [start, end] = [0, moov.length];
  const sizeAt = (at: number) => {
    const size = at + HEAD_BYTES <= end ? moov.readUInt32BE(at) : 0;
    if (size < HEAD_BYTES || at + size > end) throw malformed('index');
    return size;
  };
  const boxesAt = PATH.map(([type, skip]) => {
    let at = start;
    while (moov.toString('latin1', at + 4, at + 8) !== type) at += sizeAt(at);
    [start, end] = [at + HEAD_BYTES + skip, at + sizeAt(at)];
    return at;
  });
  return { boxesAt, start, end };
}

export async function parameterSetsOf(path: string): Promise<Buffer[]> {
  await using file = await open(path);
  const { moov } = await readIndex(file);
  const { start, end } = locate(moov);
  // A copy, so that the sets of thousands of pieces do not keep each one's whole index in memory.
  return setsIn(Buffer.from(moov.subarray(start, end)));
}

/** Rewrites the file's avcC in place. Its index is last, so no sample moves. */
export async function writeParameterSets(path: string, sets: Buffer[]): Promise<void> {
  await using file = await open(path, 'r+');
  const { moov, moovAt } = await readIndex(file);
  const { boxesAt, start, end } = locate(moov);
  const record = recordOf(sets);
  for (const at of boxesAt) moov.writeUInt32BE(moov.readUInt32BE(at) + record.length - (end - start), at);
  const rewritten = Buffer.concat([moov.subarray(0, start), record, moov.subarray(end)]);
  await file.write(rewritten, 0, rewritten.length, moovAt);
  await file.truncate(moovAt + rewritten.length);
}
