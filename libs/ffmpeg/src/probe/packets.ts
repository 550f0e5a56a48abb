import { gopOf, type Gop } from './gops.js';
import { run, type Workspace } from '../run.js';

/** All-intra footage has a keyframe every frame. A seek loses little by knowing two a second. */
const KEYFRAME_SPACING_SECONDS = 0.5;
const TIMES_KEPT = 2000;

/** What one stream really holds. Times are the file's own timestamps. */
export type Packets = {
  count: number;
  first: number;
  last: number;
  /** The end of the last packet. */
  end: number;
  /** Samples of padding to drop from the end of a sound. */
  padding: number;
  bytes: number;
  gops: Gop[];
  /** The earliest times, enough to tell the frame rate by. */
  times: number[];
  /** Whether some packets have no time at all. */
  untimed: boolean;
};

export type Scan = { streams: Map<number, Packets>; endsAbruptly: boolean };

/** Reads every packet's time without decoding. */
export async function scanPackets(
  input: string[],
  workspace: Workspace,
  onPacket?: (stream: number, time: number) => void,
): Promise<Scan> {
  const scan: Scan = { streams: new Map(), endsAbruptly: false };
  const unfinished = new Map<Packets, number[]>();
  const onOutput = (line: string) => {
    const [stream, pts, duration, size, flags = '', padding] = line.split(',');
    if (!flags) return true;
    const packets = scan.streams.get(Number(stream)) ?? none();
    const gop = unfinished.get(packets);
    // A discarded packet is one that an edit list hides.
    if (flags.includes('D')) return Boolean(gop?.push(NaN) ?? true);
    scan.streams.set(Number(stream), packets);
    const time = Number(pts);
    packets.count += 1;
    packets.bytes += Number(size);
    if (Number.isNaN(time)) return (packets.untimed = true);
    onPacket?.(Number(stream), time);
    packets.first = Math.min(packets.first, time);
    if (time >= packets.last) {
      Object.assign(packets, { last: time, end: time + (Number(duration) || 0), padding: Number(padding) || 0 });
    }
    if (packets.times.length < TIMES_KEPT) packets.times.push(time);
    if (flags.startsWith('K') && time >= (gop?.[0] ?? -Infinity) + KEYFRAME_SPACING_SECONDS) {
      if (gop) packets.gops.push(gopOf(gop));
      unfinished.set(packets, [time]);
    } else gop?.push(time);
    return true;
  };
  const onLog = (line: string) => (scan.endsAbruptly ||= /partial file|File ended prematurely/.test(line));
  const entries = 'packet=stream_index,pts_time,duration_time,size,flags:packet_side_data=discard_padding';
  await run('ffprobe', ['-v', 'error', '-of', 'csv=p=0', '-show_entries', entries, ...input], workspace, {
    onOutput,
    onLog,
  });
  for (const [packets, gop] of unfinished) packets.gops.push(gopOf(gop));
  return scan;
}

function none(): Packets {
  return {
    count: 0,
    first: Infinity,
    last: -Infinity,
    end: -Infinity,
    padding: 0,
    bytes: 0,
    gops: [],
    times: [],
    untimed: false,
  };
}
