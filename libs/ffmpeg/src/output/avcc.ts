import { AppError } from '@renderhall/errors';

// The record in which an MP4 keeps H.264's parameter sets (ISO/IEC 14496-15, 5.3.3). A copied run's is its source's
// own, so it may hold anything.

const SPS = 7;
const PPS = 8;
const [MOST_SPS, MOST_PPS] = [31, 255];

export const malformed = (what: string) => new AppError('CHECK_FAILED', `A segment’s ${what} is malformed.`);

const typeOf = (set: Buffer) => set.readUInt8(0) & 0x1f;
/** A set's id follows its type, and in an SPS also its profile, constraints and level. */
const idAt = (type: number) => (type === SPS ? 4 : 1);

export function setsIn(record: Buffer): Buffer[] {
  let at = 5;
  const take = (length: number) => {
    if (at + length > record.length) throw malformed('avcC');
    return record.subarray(at, (at += length));
  };
  const list = (type: number, mask: number) => {
    const sets = Array.from({ length: take(1).readUInt8() & mask }, () => take(take(2).readUInt16BE()));
    if (sets.length === 0 || sets.some((set) => set.length <= idAt(type) || typeOf(set) !== type))
      throw malformed('avcC');
    return sets;
  };
  return [...list(SPS, MOST_SPS), ...list(PPS, MOST_PPS)];
}

/** It is an Exp-Golomb number. */
function idOf(set: Buffer): number {
  const bits = Buffer.concat([set.subarray(idAt(typeOf(set))), Buffer.alloc(4)]).readUInt32BE();
  return (bits >>> (31 - 2 * Math.clz32(bits))) - 1;
}

/** The distinct sets. Throws if two that differ have one id, since no record can hold both. */
export function unite(sets: Buffer[]): Buffer[] {
  const byId = Map.groupBy(sets, (set) => `${typeOf(set)} ${idOf(set)}`);
  return [...byId.values()].map(([first, ...others]) => {
    if (first && others.every((set) => set.equals(first))) return first;
    throw new AppError('CHECK_FAILED', 'Two segments have parameter sets that clash.');
  });
}

export function recordOf(sets: Buffer[]): Buffer {
  const [sequences = [], pictures = []] = [SPS, PPS].map((type) => sets.filter((set) => typeOf(set) === type));
  if (sequences.length > MOST_SPS || pictures.length > MOST_PPS) throw malformed('avcC');
  const bytesAt = (offset: number) => sequences.map((set) => set.readUInt8(offset));
  const [profile, level] = [Math.max(...bytesAt(1)), Math.max(...bytesAt(3))];
  const sharedConstraints = bytesAt(2).reduce((a, b) => a & b);
  const sized = (some: Buffer[]) => some.flatMap((set) => [Buffer.from([set.length >> 8, set.length]), set]);
  return Buffer.concat([
    Buffer.from([1, profile, sharedConstraints, level, 0xff, 0xe0 | sequences.length]),
    ...sized(sequences),
    Buffer.from([pictures.length]),
    ...sized(pictures),
    // High profile adds that it is 4:2:0 in eight bits.
    Buffer.from(profile >= 100 ? [0xfd, 0xf8, 0xf8, 0] : []),
  ]);
}
