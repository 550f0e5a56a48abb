const MAX_PARTS = 10_000;
/** Above S3's 5 MiB minimum, and one block of the bundled Garage, which syncs each block to disk. */
const UNIT_BYTES = 8_000_000;

/** The size of every part but the last (R2 wants them equal): near `wantedBytes`, and within S3's count. */
export function partBytesFor(size: number, wantedBytes = UNIT_BYTES): number {
  return Math.ceil(Math.max(wantedBytes, size / MAX_PARTS) / UNIT_BYTES) * UNIT_BYTES;
}
