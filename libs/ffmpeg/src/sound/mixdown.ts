import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Mix } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { ffmpeg, subfolder } from '../ffmpeg.js';
import { Graph, type Pad } from '../graph.js';
import type { OpenSources } from '../input.js';
import type { Workspace } from '../run.js';
import { endOf, sum, type Part, type Stem } from './parts.js';

const MOST_INPUTS = 16;
/** The music starts to dip this long before a word. */
const DUCK_LEAD_SECONDS = 0.08;
/**
 * Anything above about -30 dBFS drives the compressor fully, so a quiet voice and a loud one both lower the music
 * by about 12 dB, and room noise below -45 dBFS does not.
 */
const DUCK_KEY = 'volume=32,asoftclip=hard';
const DUCK = 'sidechaincompress=threshold=0.2:ratio=20:attack=60:release=900:knee=2';

export type Mixdown = {
  /** Adds the whole mix to a graph. It can be used again for each pass. */
  addTo: (graph: Graph) => Pad;
  /** The sources that have not decoded cleanly so far. */
  damaged: string[];
};

/** Mixes clips in groups, and those groups in turn, until one process can take all that is left. */
export async function prepareMixdown(
  mix: Mix,
  sources: OpenSources,
  workspace: Workspace,
  onProgress?: (share: number) => void,
): Promise<Mixdown> {
  let parts: Part[] = mix.clips;
  while (parts.length > MOST_INPUTS) {
    const buses = [
      ...Map.groupBy(
        parts.toSorted((a, b) => a.start - b.start),
        (part) => part.ducked,
      ).values(),
    ];
    const groups = buses.flatMap((bus) => [
      ...Map.groupBy(bus, (_, index) => Math.floor(index / MOST_INPUTS)).values(),
    ]);
    let done = 0;
    parts = await pLimit(workspace.threads).map(groups, async (group) => {
      const stem = await mixStem(group, mix, sources, await subfolder(workspace));
      onProgress?.((done += 1) / groups.length);
      return stem;
    });
  }
  const addTo = (graph: Graph) => {
    // A second too long, because the compressor stops when either of its inputs does.
    const length = mix.length + mix.sampleRate;
    const partsOn = (ducked: boolean) => parts.filter((part) => part.ducked === ducked);
    const bus = (ducked: boolean) => sum(graph, partsOn(ducked), 0, length, mix, sources);
    const kinds = new Set(parts.map((part) => part.ducked));
    const end = [`atrim=end_sample=${mix.length}`, 'asetpts=N/SR/TB'];
    if (kinds.size < 2) return graph.chain(bus(kinds.has(true)), end);
    const key = graph.chain(bus(false), [`atrim=start=${DUCK_LEAD_SECONDS}`, 'asetpts=N/SR/TB', DUCK_KEY]);
    return graph.chain([bus(false), graph.chain([bus(true), key], [DUCK])], ['amix=normalize=0', ...end]);
  };
  return { addTo, damaged: damagedIn(parts) };
}

export async function mixToFile(mix: Mix, sources: OpenSources, workspace: Workspace): Promise<string> {
  const graph = new Graph();
  const { addTo } = await prepareMixdown(mix, sources, workspace);
  return (await writeWav(graph, addTo(graph), workspace)).path;
}

const damagedIn = (parts: Part[]) => parts.flatMap((part) => ('path' in part ? part.damaged : []));

async function mixStem(parts: Part[], mix: Mix, sources: OpenSources, workspace: Workspace): Promise<Stem> {
  const start = Math.min(...parts.map((part) => part.start));
  const length = Math.max(...parts.map(endOf)) - start;
  const graph = new Graph();
  const { path, damaged } = await writeWav(graph, sum(graph, parts, start, length, mix, sources), workspace);
  await Promise.all(parts.flatMap((part) => ('path' in part ? [rm(part.path)] : [])));
  return { path, start, length, ducked: parts[0]?.ducked ?? false, damaged: [...damaged, ...damagedIn(parts)] };
}

async function writeWav(graph: Graph, pad: Pad, workspace: Workspace) {
  const output = [...graph.map(pad), '-c:a', 'pcm_f32le', '-rf64', 'auto', '-f', 'wav', 'mix'];
  return { path: join(workspace.dir, 'mix'), damaged: await ffmpeg(graph, output, workspace) };
}
