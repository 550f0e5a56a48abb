import type { Clip, Mix } from '@renderhall/timeline';
import type { Graph, Pad } from '../graph.js';
import { opened, ownInput, type OpenSources } from '../input.js';
import { layoutOf, readSound } from './source.js';

/** Decoding this much takes about as long as opening the source again. */
const MOST_SKIPPED_SECONDS = 10;

/** Clips already mixed into a file. */
export type Stem = Pick<Clip, 'start' | 'length' | 'ducked'> & { path: string; damaged: string[] };
export type Part = Clip | Stem;

export const endOf = ({ start, length }: Part) => start + length;

/** Exactly `length` samples of these parts, from `start` in the mix. */
export function sum(graph: Graph, parts: Part[], start: number, length: number, mix: Mix, sources: OpenSources): Pad {
  const exactly = [`apad=whole_len=${length}`, `atrim=end_sample=${length}`, 'asetpts=N/SR/TB'];
  if (parts.length === 0)
    return graph.chain([], [`anullsrc=r=${mix.sampleRate}:cl=${layoutOf(mix.channels)}`, ...exactly], 'audio');
  const pads = lanesOf(parts).map((lane) => {
    const played = lane.map((part, index) => {
      const pad: Pad =
        'path' in part
          ? { label: `${graph.input(ownInput(part.path))}:a`, type: 'audio' }
          : playClip(graph, part, runStart(part, lane.slice(0, index), mix), mix, sources);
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

/** The first of the clips that lead up to this one through its source, skipping only short pauses. */
function runStart(clip: Clip, earlier: Part[], mix: Mix): Clip {
  const last = earlier.at(-1);
  if (!last || 'path' in last || last.source !== clip.source || last.period !== undefined) return clip;
  const skipped = clip.from - last.from - (last.length / mix.sampleRate) * last.speed;
  return skipped >= 0 && skipped <= MOST_SKIPPED_SECONDS ? runStart(last, earlier.slice(0, -1), mix) : clip;
}

function playClip(graph: Graph, clip: Clip, opener: Clip, mix: Mix, sources: OpenSources): Pad {
  const { period, length, volume } = clip;
  return graph.chain(readSound(graph, opened(sources, clip.source), clip.from, mix, opener), [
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
