import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Clip, Mix } from '@renderhall/timeline';
import pLimit from 'p-limit';
import { ffmpeg, subfolder } from '../ffmpeg.js';
import { Graph, type Pad } from '../graph.js';
import { opened, ownInput, type OpenSources } from '../input.js';
import type { Workspace } from '../run.js';
import { layoutOf, readSound } from './source.js';

const MOST_INPUTS = 16;
/** The music starts to dip this long before a word. */
const DUCK_LEAD_SECONDS = 0.08;
/**
 * Anything above about -30 dBFS drives the compressor fully, so a quiet voice and a loud one both lower the music
 * by about 12 dB, and room noise below -45 dBFS does not.
 */
const DUCK_KEY = 'volume=32,asoftclip=hard';
const DUCK = 'sidechaincompress=threshold=0.2:ratio=20:attack=60:release=900:knee=2';

/** Clips already mixed into a file. */
type Stem = Pick<Clip, 'start' | 'length' | 'ducked'> & { path: string; damaged: string[] };
type Part = Clip | Stem;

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

const endOf = ({ start, length }: Part) => start + length;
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

/** Exactly `length` samples of these parts, from `start` in the mix. */
function sum(graph: Graph, parts: Part[], start: number, length: number, mix: Mix, sources: OpenSources): Pad {
  const exactly = [`apad=whole_len=${length}`, `atrim=end_sample=${length}`, 'asetpts=N/SR/TB'];
  if (parts.length === 0)
    return graph.chain([], [`anullsrc=r=${mix.sampleRate}:cl=${layoutOf(mix.channels)}`, ...exactly], 'audio');
  const pads = lanesOf(parts).map((lane) => {
    const played = lane.map((part, index) => {
      const pad: Pad =
        'path' in part
          ? { label: `${graph.input(ownInput(part.path))}:a`, type: 'audio' }
          : playClip(graph, part, mix, sources);
      const wait = part.start - (index > 0 ? endOf(lane[index - 1]!) : start);
      return graph.chain(pad, ['asetpts=N/SR/TB', wait > 0 && `adelay=${wait}S:all=1`]);
    });
    return graph.chain(played, [played.length > 1 && `concat=n=${played.length}:v=0:a=1,asetpts=N/SR/TB`]);
  });
  return graph.chain(pads, [pads.length > 1 && `amix=inputs=${pads.length}:normalize=0`, ...exactly]);
}

/** Parts that follow one another are played in turn, which costs far less than adding up the silence around each. */
function lanesOf(parts: Part[]): Part[][] {
  const lanes: Part[][] = [];
  for (const part of parts.toSorted((a, b) => a.start - b.start)) {
    const free = lanes.find((lane) => endOf(lane.at(-1)!) <= part.start);
    if (free) free.push(part);
    else lanes.push([part]);
  }
  return lanes;
}

function playClip(graph: Graph, clip: Clip, mix: Mix, sources: OpenSources): Pad {
  const { period, length, volume } = clip;
  return graph.chain(readSound(graph, opened(sources, clip.source), clip.from, mix), [
    ...tempoOf(clip.speed).map((tempo) => `atempo=${tempo}`),
    period !== undefined && `apad=whole_len=${period},aloop=-1:${period}`,
    `apad=whole_len=${length}`,
    `asettb=1/${mix.sampleRate}`,
    // Fades are timed in the mix, since a transition's may begin before the clip does.
    `asetpts=N+${clip.start}`,
    `atrim=end_sample=${length}`,
    ...clip.fades.map(
      (fade) => `afade=${fade.type}:ss=${fade.start}:ns=${fade.length}:curve=${fade.shape === 'ramp' ? 'tri' : 'qsin'}`,
    ),
    volume !== 1 && `volume=${volume}`,
  ]);
}

/** Keeps the pitch. One filter goes down to half speed, and skips samples above double. */
function tempoOf(speed: number): number[] {
  const stages = Math.ceil(Math.abs(Math.log2(speed)));
  return Array.from({ length: stages }, () => speed ** (1 / stages));
}
