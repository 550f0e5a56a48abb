import { open, type FileHandle } from 'node:fs/promises';
import { AppError } from '@renderhall/errors';

// An MP4 keeps H.264's parameter sets in its avcC box (ISO/IEC 14496-15, 5.3.3). ffmpeg keeps only the first
// file's when it joins several, so the others' are added to that one beforehand.

const SPS = 7;
const PPS = 8;
/** Each box on the way to avcC, and how much of its body comes before its children. */
const PATH = Object.entries({ moov: 0, trak: 0, mdia: 0, minf: 0, stbl: 0, stsd: 8, avc1: 78, avcC: 0 });

type Located = { moov: Buffer; moovAt: number; boxesAt: number[]; record: Buffer };

/** Each piece is an MP4 of one track with its index last, as ffmpeg writes it. */
async function locate(file: FileHandle): Promise<Located> {
  const read = async (at: number, length: number) => (await file.read(Buffer.alloc(length), 0, length, at)).buffer;
  let moovAt = 0;
  for (let head = await read(0, 16); head.toString('latin1', 4, 8) !== 'moov'; head = await read(moovAt, 16)) {
    const size = head.readUInt32BE(0);
    if (size === 0) throw new AppError('CHECK_FAILED', 'A segment has no index.');
    moovAt += size === 1 ? Number(head.readBigUInt64BE(8)) : size;
  }
  const moov = await read(moovAt, (await read(moovAt, 4)).readUInt32BE(0));
  let at = 0;
  const boxesAt = PATH.map(([type, skip]) => {
    while (moov.toString('latin1', at + 4, at + 8) !== type) at += Math.max(8, moov.readUInt32BE(at));
    return (at += 8 + skip) - 8 - skip;
  });
  return { moov, moovAt, boxesAt, record: moov.subarray(at, at - 8 + moov.readUInt32BE(at - 8)) };
}

function setsIn(record: Buffer): Buffer[] {
  let at = 5;
  const list = (mask: number) =>
    Array.from({ length: record.readUInt8(at++) & mask }, () =>
      record.subarray(at + 2, (at += 2 + record.readUInt16BE(at))),
    );
  return [...list(0x1f), ...list(0xff)];
}

export async function parameterSetsOf(path: string): Promise<Buffer[]> {
  await using file = await open(path);
  return setsIn((await locate(file)).record);
}

const typeOf = (set: Buffer) => set.readUInt8(0) & 0x1f;

/** A set's id is its first Exp-Golomb number, which in an SPS follows the profile and level. */
function idOf(set: Buffer): number {
  const bits = Buffer.concat([set.subarray(typeOf(set) === SPS ? 4 : 1), Buffer.alloc(4)]).readUInt32BE(0);
  return (bits >>> (31 - 2 * Math.clz32(bits))) - 1;
}

/** The distinct sets. Nothing, if two that differ have one id, since no header can hold both. */
export function unite(sets: Buffer[]): Buffer[] | undefined {
  const byId = Map.groupBy(sets, (set) => `${typeOf(set)} ${idOf(set)}`).values();
  const groups = [...byId].map((group) => group.filter((set, index) => index === 0 || !group[0]?.equals(set)));
  return groups.every((group) => group.length === 1) ? groups.flat() : undefined;
}

/** Rewrites the file's avcC in place. Its index is last, so no sample moves. */
export async function writeParameterSets(path: string, sets: Buffer[]): Promise<void> {
  await using file = await open(path, 'r+');
  const { moov, moovAt, boxesAt, record } = await locate(file);
  const [sequences = [], pictures = []] = [SPS, PPS].map((type) => sets.filter((set) => typeOf(set) === type));
  const bytesAt = (offset: number) => sequences.map((set) => set.readUInt8(offset));
  const sized = (some: Buffer[]) => some.flatMap((set) => [Buffer.from([set.length >> 8, set.length]), set]);
  const united = Buffer.concat([
    // The highest profile and level, and only the constraints that all of them meet.
    Buffer.from([
      1,
      Math.max(...bytesAt(1)),
      bytesAt(2).reduce((a, b) => a & b),
      Math.max(...bytesAt(3)),
      0xff,
      0xe0 | sequences.length,
    ]),
    ...sized(sequences),
    Buffer.from([pictures.length]),
    ...sized(pictures),
    // High profile adds that it is 4:2:0 in eight bits.
    Buffer.from(Math.max(...bytesAt(1)) >= 100 ? [0xfd, 0xf8, 0xf8, 0] : []),
  ]);
  for (const at of boxesAt) moov.writeUInt32BE(moov.readUInt32BE(at) + united.length - record.length, at);
  const start = record.byteOffset - moov.byteOffset;
  const rewritten = Buffer.concat([moov.subarray(0, start), united, moov.subarray(start + record.length)]);
  await file.write(rewritten, 0, rewritten.length, moovAt);
  await file.truncate(moovAt + rewritten.length);
}
