import { roundTo, type Range } from '@renderhall/timeline';
import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import type { OpenSource } from '../input.js';
import type { Workspace } from '../run.js';
import { measure, type Levels } from './levels.js';
import { readSound, soundOf } from './source.js';

const SHORTEST_SILENCE_SECONDS = 0.5;
/** A pause is judged against the recording's own level, so that a quiet speaker is not taken for silence. */
const BELOW_LOUDNESS_DB = 18;

/** The levels of part of a source, and its silences in source time. */
export async function listen(
  source: OpenSource,
  { from, to }: Range,
  peak: 'true' | 'sample',
  workspace: Workspace,
): Promise<{ levels: Levels; silences: Range[] }> {
  const sound = soundOf(source);
  const shape = { sampleRate: sound?.sampleRate ?? 48_000, channels: sound?.channels === 1 ? 1 : 2 } as const;
  const length = (to - from).toFixed(6);
  const part = (graph: Graph) =>
    graph.chain(readSound(graph, source, from, shape), [`apad=whole_dur=${length}`, `atrim=end=${length}`]);

  const metering = new Graph();
  const levels = await measure(metering, part(metering), peak, workspace);
  const threshold = Math.min(-30, Math.max(-60, (levels.loudness ?? -Infinity) - BELOW_LOUDNESS_DB));

  const silences: Range[] = [];
  const onReport = (line: string) => {
    const [, end, duration] = /silence_end: (\S+) \| silence_duration: (\S+)/.exec(line)?.map(Number) ?? [];
    if (end && duration)
      silences.push({ from: roundTo(from + Math.max(0, end - duration), 3), to: roundTo(Math.min(to, from + end), 3) });
  };
  const graph = new Graph();
  const detected = graph.chain(part(graph), [
    `silencedetect=noise=${threshold}dB:duration=${SHORTEST_SILENCE_SECONDS}`,
  ]);
  await ffmpeg(graph, [...graph.map(detected), ...NOWHERE], workspace, { onReport });
  return { levels, silences };
}
