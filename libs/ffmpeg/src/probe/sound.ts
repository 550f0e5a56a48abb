import { LEAST, MOST, roundTo, type Sound } from '@renderhall/timeline';
import { overLimit, unreadable } from '../faults.js';
import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { sourceInput, type Located } from '../input.js';
import type { Workspace } from '../run.js';
import type { Stream } from './header.js';
import type { Packets, Scan } from './packets.js';

/** Each of their packets gives its own rate and channels, so two files joined end to end still play. */
const CHANGEABLE_CODECS = ['mp3', 'mp2', 'ac3', 'eac3'];
/** About one a second. */
const PACKETS_A_SAMPLE = 32;
const AAC_SAMPLES = 1024;

export type SoundForm = Pick<Sound, 'channels' | 'sampleRate'>;

/** Refuses sound that could not be decoded, or not in bounded memory. */
export function checkSound({ name }: Located, streams: Stream[]): void {
  for (const { codec_name, codec_tag_string, channels, sample_rate: rate } of streams) {
    if (!codec_name) throw unreadable(name, `its sound codec (${codec_tag_string}) is unknown. Export it with AAC.`);
    if (channels > MOST.channels) throw overLimit(name, `has ${channels} channels`, MOST.channels);
    if (rate && (rate < LEAST.sampleRate || rate > MOST.sampleRate)) {
      throw overLimit(name, `has ${rate} samples a second`, `${LEAST.sampleRate} to ${MOST.sampleRate}`);
    }
  }
}

export function soundOf({ name }: Located, streams: Stream[], scan: Scan, origin: number): Sound | undefined {
  const [first] = streams;
  const packets = first && scan.streams.get(first.index);
  if (!first?.sample_rate || !packets) return undefined;
  const duration = roundTo(packets.end - packets.padding / first.sample_rate - origin, 6);
  if (!(duration > 0)) return undefined;
  // ffmpeg holds all the silence for a gap in memory at once.
  const gaps = streams
    .flatMap(({ index }) => scan.streams.get(index) ?? [])
    .flatMap((each) => [each.longestGap, each.first - origin]);
  const gap = Math.round(Math.max(...gaps));
  if (gap > MOST.soundGapSeconds)
    throw overLimit(name, `has a gap of ${gap} s in its sound`, `${MOST.soundGapSeconds} s`);
  const channels = streams.length * first.channels;
  const sound = { streams: streams.map(({ index }) => index), channels, sampleRate: first.sample_rate, duration };
  const isCopyable = origin === 0 && isUnbrokenAac(first, packets, first.sample_rate);
  return isCopyable ? { ...sound, aacKbps: Math.round((packets.bytes * 8) / duration / 1000) } : sound;
}

/** Whether its packets follow one another from time zero, each to the sample. Only an MP4's times are so exact. */
function isUnbrokenAac({ codec_tag_string: tag, profile }: Stream, packets: Packets, sampleRate: number): boolean {
  const { first, last, count, longestGap, isSpliced } = packets;
  if (tag !== 'mp4a' || profile !== 'LC' || isSpliced) return false;
  const isPackets = (seconds: number, wanted: number) => Math.abs(seconds * sampleRate - wanted * AAC_SAMPLES) < 1;
  return first <= 0 && isPackets(longestGap, 1) && isPackets(last - first, count - 1);
}

/**
 * The form that holds all of a sound whose rate or channels change, as a podcast's do at an advert. Nothing, if they
 * do not. ffmpeg starts a graph again at each change, which would undo its trims.
 */
export async function changingForm(
  file: Located,
  [stream]: Stream[],
  workspace: Workspace,
): Promise<SoundForm | undefined> {
  if (!stream || !CHANGEABLE_CODECS.includes(stream.codec_name ?? '')) return undefined;
  const graph = new Graph();
  const sampled = [`-bsf:${stream.index}`, `noise=drop=mod(n\\,${PACKETS_A_SAMPLE})`];
  const label = `${graph.input(sourceInput(file, sampled), file.name)}:${stream.index}`;
  const forms = new Map<string, SoundForm>();
  const onReport = (line: string) => {
    const [form, channels, rate] = / channels:(\d+) .* rate:(\d+)/.exec(line) ?? [];
    if (form) forms.set(form, { channels: Number(channels), sampleRate: Number(rate) });
  };
  const shown = graph.map(graph.chain({ label, type: 'audio' }, ['ashowinfo']));
  await ffmpeg(graph, ['-max_error_rate', '1', ...shown, ...NOWHERE], workspace, { onReport });
  const most = (key: keyof SoundForm) => Math.max(...forms.values().map((form) => form[key]));
  return forms.size > 1 ? { channels: most('channels'), sampleRate: most('sampleRate') } : undefined;
}
