import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import type { Graph, Pad } from '../graph.js';
import type { Workspace } from '../run.js';

/** LUFS, LU and dBFS. Silence has no loudness. */
export type Levels = { loudness?: number; range: number; peak: number };
/** A true peak takes several times as long as a sample peak. */
export type Peak = 'true' | 'sample';

const SILENT_LUFS = -70;

/**
 * Numbered EBU R 128 meters, and what they report as the process ends. They must all be in one graph: each graph has
 * a thread, and the lines of two threads' reports get mixed.
 */
export class Meters {
  private readonly found = new Map<string, number>();
  private reporting = '';

  constructor(private readonly peak: Peak) {}

  filter(meter: number): string {
    return `ebur128@meter${meter}=framelog=quiet:peak=${this.peak}`;
  }

  /** Only the first line of a report names its meter. */
  readonly onReport = (line: string): void => {
    this.reporting = /@meter(\d+) .*Summary:/.exec(line)?.[1] ?? this.reporting;
    const [, name, value] = /\s(I|LRA|Peak):\s+(\S+) (?:LUFS|LU|dBFS)/.exec(line) ?? [];
    if (name) this.found.set(`${name} ${this.reporting}`, Number(value?.replace('inf', 'Infinity')));
  };

  levels(meter: number): Levels {
    const [loudness = SILENT_LUFS, range = 0, peak = -Infinity] = ['I', 'LRA', 'Peak'].map((name) =>
      this.found.get(`${name} ${meter}`),
    );
    return { loudness: loudness > SILENT_LUFS ? loudness : undefined, range, peak };
  }
}

export async function measure(graph: Graph, sound: Pad, peak: Peak, workspace: Workspace): Promise<Levels> {
  const meters = new Meters(peak);
  const metered = graph.map(graph.chain(sound, [meters.filter(0)]));
  await ffmpeg(graph, [...metered, ...NOWHERE], workspace, { onReport: meters.onReport });
  return meters.levels(0);
}
