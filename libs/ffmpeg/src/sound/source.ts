import type { Mix } from '@renderhall/timeline';
import type { Graph, Pad } from '../graph.js';
import { seekTo, sourceInput, type OpenSource } from '../input.js';

/** Lossy codecs need the packets before a point to decode it. */
const RUN_UP_SECONDS = 1;

export const soundOf = ({ media }: OpenSource) => ('sound' in media ? media.sound : undefined);
export const layoutOf = (channels: number): string => (channels === 1 ? 'mono' : 'stereo');

/**
 * Here every source's sound takes one form: float samples at the mix's rate and channels, starting at `from`, with
 * silence wherever its timestamps have a gap. Reads with the same `opener` share a decoder. Others do not, since
 * what one of them had yet to play would wait in memory.
 */
export function readSound(
  graph: Graph,
  source: OpenSource,
  from: number,
  shape: Pick<Mix, 'sampleRate' | 'channels'>,
  opener = { from },
): Pad {
  const { media, name } = source;
  if (!('sound' in media) || !media.sound) throw new Error(`${name} has no sound.`);
  const { streams, channels } = media.sound;
  const start = media.origin + from;
  const seek = opener.from > RUN_UP_SECONDS ? seekTo(media.origin + opener.from - RUN_UP_SECONDS) : [];
  const input = graph.input(sourceInput(source, seek), name, opener);
  const pads = streams.map((stream): Pad => ({ label: `${input}:${stream}`, type: 'audio' }));
  return graph.chain(pads, [
    pads.length > 1 && 'join=inputs=2:channel_layout=stereo:map=0.0-FL|1.0-FR',
    `atrim=start=${start.toFixed(6)}`,
    `asetpts=PTS-round(${start.toFixed(6)}/TB)`,
    // A player puts mono on both sides at its own level, where ffmpeg would lower it by 3 dB.
    channels === 1 && shape.channels === 2 && 'pan=stereo|c0=c0|c1=c0',
    // More channels than any speaker layout has are separate tracks, of which the first two are the programme.
    channels > 8 && 'pan=stereo|c0=c0|c1=c1',
    `aresample=${shape.sampleRate}:ochl=${layoutOf(shape.channels)}:osf=fltp:async=1:min_hard_comp=0.03:first_pts=0`,
  ]);
}
