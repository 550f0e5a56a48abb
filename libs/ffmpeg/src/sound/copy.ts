import type { Soundtrack } from '@renderhall/timeline';
import type { Graph } from '../graph.js';
import { opened, sourceInput, type OpenSource, type OpenSources } from '../input.js';
import { kbpsOf } from './encoders.js';
import { soundOf } from './source.js';

/** Copied sound keeps its source's bit rate, which may be this many times what the quality asks for. */
const MOST_TIMES_THE_RATE = 2;
/** A recording's sound often ends a packet before its picture does. */
const MOST_SHORT_SECONDS = 0.025;
/** Two packets. */
const RUN_IN_SECONDS = 0.047;

/** The source whose AAC a soundtrack would only encode again, from its start and with nothing changed. */
export function untouchedSource(soundtrack: Soundtrack, sources: OpenSources): OpenSource | undefined {
  const { mix, loudness, encoding } = soundtrack;
  const [clip, ...others] = mix.clips;
  if (!clip || others.length > 0 || loudness !== undefined || encoding.codec !== 'aac') return undefined;
  const { from, start, length, speed, volume, fades, period } = clip;
  const isWhole = from === 0 && start === 0 && length === mix.length && period === undefined;
  if (!isWhole || speed !== 1 || volume !== 1 || fades.length > 0) return undefined;
  const source = opened(sources, clip.source);
  const { aacKbps = Infinity, channels, sampleRate, duration = 0 } = soundOf(source) ?? {};
  const fits =
    aacKbps <= kbpsOf(soundtrack) * MOST_TIMES_THE_RATE &&
    channels === mix.channels &&
    sampleRate === mix.sampleRate &&
    duration >= length / sampleRate - MOST_SHORT_SECONDS;
  return fits ? source : undefined;
}

/** What an edit list hides before the start is left out, but for the decoder's run-in. The last packet ends with the mix. */
export function copyArguments(graph: Graph, source: OpenSource, { mix }: Soundtrack): string[] {
  const stream = `${graph.input(sourceInput(source), source.name)}:${soundOf(source)?.streams[0]}`;
  const end = mix.length / mix.sampleRate;
  const cut = `noise=drop=lt(pts*tb\\,-${RUN_IN_SECONDS})+gte(pts*tb\\,${end}),setts=duration=min(DURATION\\,round(${end}/TB)-PTS)`;
  return ['-map', stream, '-c', 'copy', '-bsf', cut, '-to', (end + 1).toFixed(6), '-f', 'mp4'];
}
