import type { Soundtrack } from '@renderhall/timeline';
import { ffmpeg, NOWHERE, UNTAGGED } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import type { OpenSource } from '../input.js';
import type { Workspace } from '../run.js';
import { copyArguments } from './copy.js';
import { isLossy, lossOf, soundArguments } from './encoders.js';
import { filtersOf, type Gain } from './gain.js';
import { Meters, type Levels } from './levels.js';
import type { Mixdown } from './mixdown.js';

/** One try at a soundtrack. With `copyOf`, it is that source's own packets. */
export type Take = { soundtrack: Soundtrack; path: string; settings: Gain; copyOf?: OpenSource };

/** Writes takes of one mix in one process. Gives the levels of each, and the sources that did not decode cleanly. */
export async function recordTakes(
  takes: Take[],
  mixdown: Mixdown,
  workspace: Workspace,
  onProgress: (seconds: number) => void,
): Promise<{ levels: Levels[]; damaged: string[] }> {
  const graph = new Graph();
  const hasTarget = takes.some(({ soundtrack }) => soundtrack.loudness !== undefined);
  const meters = new Meters(hasTarget ? 'true' : 'sample');
  // A lossy codec moves the peaks. Where they are promised, the packets are decoded and measured as they come.
  const isDecoded = hasTarget && takes.some(({ soundtrack }) => isLossy(soundtrack.encoding.codec));
  const metering = isDecoded ? meteringOfFiles(takes.length, meters) : [];
  const files = takes.flatMap(({ soundtrack, path, settings, copyOf }, index) => {
    const mixed = mixdown.addTo(graph);
    if (copyOf) {
      metering.push(...graph.map(graph.chain(mixed, [meters.filter(index)])), ...NOWHERE);
      return [...copyArguments(graph, copyOf, soundtrack), ...UNTAGGED, path];
    }
    const limited = graph.chain(mixed, filtersOf(settings, soundtrack.mix.sampleRate));
    const loss = lossOf(soundtrack);
    const ready = graph.chain(limited, [!isDecoded && meters.filter(index), loss > 0 && `volume=${loss}dB`]);
    return [...graph.map(ready), ...UNTAGGED, ...soundArguments(soundtrack), path];
  });
  const damaged = await ffmpeg(graph, [...files, ...metering], workspace, { onReport: meters.onReport, onProgress });
  return { levels: takes.map((_, index) => meters.levels(index)), damaged };
}

/** Decodes the first output files while they are written, into a graph of meters. */
function meteringOfFiles(count: number, meters: Meters): string[] {
  const files = Array.from({ length: count }, (_, index) => index);
  return [
    ...files.flatMap((index) => ['-dec', `${index}:0`]),
    '-filter_complex',
    files.map((index) => `[dec:${index}]${meters.filter(index)}[metered${index}]`).join(';'),
    ...files.flatMap((index) => ['-map', `[metered${index}]`, ...NOWHERE]),
  ];
}
