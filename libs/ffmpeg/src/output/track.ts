import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FORMATS, toSeconds, type Format, type Rate, type Track } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { Graph } from '../graph.js';
import { ownInput } from '../input.js';
import { MOST_FRAMES_AHEAD } from '../probe/gops.js';
import type { Workspace } from '../run.js';
import { unite } from './avcc.js';
import { parameterSetsOf, writeParameterSets } from './parameter-sets.js';

/** ffmpeg would decode a frame of each piece to learn its form, which the first has told it. That is most of a join's time. */
const UNDECODED = 'option codec_whitelist none\n';

/** The same pieces, with a first one whose header holds the parameter sets of them all. */
export async function withAllSets({ segments, width }: Track, paths: string[], { dir }: Workspace): Promise<string[]> {
  const [own = [], ...others] = await pLimit(8).map(new Set(paths), parameterSetsOf);
  const sets = unite([own, ...others].flat());
  const [first = '', ...rest] = paths;
  if (sets.length === own.length) return paths;
  // An encoded piece is shared with the cache. A copied one is this step's own, and may be very large.
  const changed = segments[0]?.kind === 'copy' ? first : join(dir, `first-${width}`);
  if (changed !== first) await copyFile(first, changed);
  await writeParameterSets(changed, sets);
  return [changed, ...rest];
}

export function addTrack(graph: Graph, { segments }: Track, paths: string[], rate: Rate): number {
  let frames = 0;
  const microseconds = () => Math.round(toSeconds(frames, rate) * 1e6);
  const entries = segments.map((segment, index) => {
    // Lengths come from the running total, so their rounding never adds up.
    const start = microseconds();
    frames += segment.frames;
    const file = `file '${paths[index]?.replaceAll("'", "'\\''")}'\nduration ${microseconds() - start}us\n`;
    return index === 0 ? file : file + UNDECODED;
  });
  // Looking ahead would open the second piece, whose header then overwrites the first's.
  return graph.input(
    ownInput(graph.file(entries.join('')), ['-nofind_stream_info', '-f', 'concat', '-safe', '0', '-auto_convert', '0']),
  );
}

/** Puts every frame exactly on the grid. H.264 decodes up to two frames ahead, however short a segment is. */
export function retimed({ num, den }: Rate, format: Format): string {
  const tick = `(${den}/${num}/TB)`;
  const ahead = FORMATS[format].picture === 'h264' ? MOST_FRAMES_AHEAD : 0;
  return `setts=pts=round(round(PTS/${tick})*${tick}):dts=round((N-${ahead})*${tick}):duration=round(${tick})`;
}
