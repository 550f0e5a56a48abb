import { ffmpeg, type FfmpegOptions } from '../ffmpeg.js';
import type { Graph, Pad } from '../graph.js';
import type { Workspace } from '../run.js';

/** LUFS, LU and dBFS. Silence has no loudness. */
export type Levels = { loudness?: number; range: number; peak: number };

const SILENT_LUFS = -70;

/** Measures by EBU R 128. A true peak takes several times as long as a sample peak. */
export async function measure(
  graph: Graph,
  sound: Pad,
  peak: 'true' | 'sample',
  workspace: Workspace,
  { onProgress }: Pick<FfmpegOptions, 'onProgress'> = {},
): Promise<Levels> {
  const found = new Map<string, number>();
  const onReport = (line: string) => {
    const [, name, value] = /\s(I|LRA|Peak):\s+(\S+) (?:LUFS|LU|dBFS)$/.exec(line) ?? [];
    if (name) found.set(name, Number(value?.replace('inf', 'Infinity')));
  };
  const meter = graph.chain(sound, [`ebur128=framelog=quiet:peak=${peak}`]);
  await ffmpeg(graph, [...graph.map(meter), '-f', 'null', '-'], workspace, { onReport, onProgress });
  const loudness = found.get('I') ?? SILENT_LUFS;
  return {
    loudness: loudness > SILENT_LUFS ? loudness : undefined,
    range: found.get('LRA') ?? 0,
    peak: found.get('Peak') ?? -Infinity,
  };
}
