/** A plan's frames: all of them, those copied, and those of each segment that this job encoded, by its hash. */
export type Tally = { frames: number; copied: number; encoded: Record<string, number> };

/** A segment that stands several times in a job is encoded once. */
export function statsOf(tallies: Tally[]) {
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  const framesEncoded = sum([...new Map(tallies.flatMap(({ encoded }) => Object.entries(encoded))).values()]);
  const framesCopied = sum(tallies.map(({ copied }) => copied));
  return {
    framesEncoded,
    framesCopied,
    framesCached: sum(tallies.map(({ frames }) => frames)) - framesEncoded - framesCopied,
  };
}
