import { AppError } from '@renderhall/errors';
import type { Track } from '@renderhall/timeline';
import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { ownInput } from '../input.js';
import type { Workspace } from '../run.js';

/** An IDR, a frame predicted from it, and one between the two: every kind of slice, and every set that they use. */
const PACKETS_DECODED = 3;

/** Decodes the start of each copied run and of what follows it, with only the parameter sets in the file's header. */
export async function checkSeams(path: string, { segments }: Track, workspace: Workspace): Promise<void> {
  let start = 0;
  const seams = segments.flatMap((segment, index): [number, number][] => {
    const first = (start += segment.frames) - segment.frames;
    const isSeam = segment.kind === 'copy' || segments[index - 1]?.kind === 'copy';
    return isSeam ? [[first, Math.min(start, first + PACKETS_DECODED) - 1]] : [];
  });
  if (seams.length === 0) return;

  const graph = new Graph();
  const strict = [
    '-err_detect',
    'explode',
    '-/bsf:v:0',
    graph.file(`noise=drop=not(${within(seams).replaceAll(',', '\\,')})`),
  ];
  const input = graph.input(ownInput(path, strict));
  let decoded = 0;
  const onReport = (line: string) => (decoded += Number(/ n: *\d+ pts:/.test(line)));
  const frames = graph.chain({ label: `${input}:0`, type: 'video' }, ['showinfo=checksum=0']);
  await ffmpeg(graph, ['-xerror', ...graph.map(frames), ...NOWHERE], workspace, { onReport });
  const wanted = seams.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  if (decoded !== wanted)
    throw new AppError('CHECK_FAILED', `Only ${decoded} of ${wanted} frames at the seams decode.`);
}

/** A test of a packet's number, as a binary search, so that thousands of seams cost no more than a few. */
function within(ranges: [number, number][]): string {
  const middle = ranges.length >> 1;
  const [first, last] = ranges[middle] ?? [];
  if (middle === 0) return `between(n,${first},${last})`;
  return `if(lt(n,${first}),${within(ranges.slice(0, middle))},${within(ranges.slice(middle))})`;
}
