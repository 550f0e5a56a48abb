import { MOST } from '@renderhall/timeline';
import { run, type Workspace } from '../run.js';
import { gopOf, MOST_GOP_FRAMES, type Gop } from './gops.js';

/** All-intra footage has a keyframe every frame. A seek loses little by knowing two a second. */
const KEYFRAME_SPACING_SECONDS = 0.5;
const TIMES_KEPT = 2000;
const ENTRIES = 'packet=codec_type,stream_index,pts_time,duration_time,size,flags:packet_side_data=discard_padding';

/** What one stream really holds. Times are the file's own timestamps. */
export class Packets {
  count = 0;
  bytes = 0;
  first = Infinity;
  last = -Infinity;
  /** The end of the last packet. */
  end = -Infinity;
  /** Samples of padding to drop from the end of a sound. */
  padding = 0;
  /** The longest time from one packet to the next. */
  longestGap = 0;
  /** Whether some packets have no time at all. */
  untimed = false;
  /** Whether an edit list jumps within it, which puts hidden packets among those that play. */
  isSpliced = false;
  /** The earliest times, enough to tell the frame rate by. */
  readonly times: number[] = [];
  readonly gops: Gop[] = [];
}

/** A file's streams, from ffprobe's line for each packet. */
export class Scan {
  readonly streams = new Map<number, Packets>();
  endsAbruptly = false;
  private readonly unfinished = new Map<Packets, number[]>();
  private packets = 0;
  private keyframes = 0;

  constructor(private readonly onPacket?: (stream: number, time: number) => void) {}

  get isOverLimit(): boolean {
    return this.packets > MOST.packets || this.keyframes > MOST.keyframes;
  }

  add(line: string): void {
    const [type, stream, pts, duration, size, flags, padding] = line.split(',');
    if (!flags) return;
    this.packets += 1;
    const packets = this.streams.get(Number(stream)) ?? new Packets();
    // A discarded packet is one that an edit list hides.
    if (flags.includes('D')) {
      packets.isSpliced ||= Number(pts) <= packets.last;
      return this.addFrame(packets, NaN, false);
    }
    this.streams.set(Number(stream), packets);
    packets.count += 1;
    packets.bytes += Number(size);
    const time = Number(pts);
    if (Number.isNaN(time)) return void (packets.untimed = true);

    this.onPacket?.(Number(stream), time);
    if (packets.times.length > 0) packets.longestGap = Math.max(packets.longestGap, time - packets.last);
    if (packets.times.length < TIMES_KEPT) packets.times.push(time);
    packets.first = Math.min(packets.first, time);
    if (time >= packets.last) {
      Object.assign(packets, { last: time, end: time + (Number(duration) || 0), padding: Number(padding) || 0 });
    }
    if (type === 'video') this.addFrame(packets, time, flags.startsWith('K'));
  }

  finish(): this {
    for (const [packets, gop] of this.unfinished) packets.gops.push(gopOf(gop));
    this.unfinished.clear();
    return this;
  }

  private addFrame(packets: Packets, time: number, isKey: boolean): void {
    const gop = this.unfinished.get(packets);
    if (isKey && time >= (gop?.[0] ?? -Infinity) + KEYFRAME_SPACING_SECONDS) {
      if (gop) packets.gops.push(gopOf(gop));
      this.unfinished.set(packets, [time]);
      this.keyframes += 1;
    } else if (gop && gop.length < MOST_GOP_FRAMES) gop.push(time);
  }
}

type Listeners = {
  onPacket?: (stream: number, time: number) => void;
  onLog?: (line: string) => void;
  onOverLimit?: () => never;
};

/** Reads every packet's time without decoding. */
export async function scanPackets(input: string[], workspace: Workspace, listeners: Listeners): Promise<Scan> {
  const scan = new Scan(listeners.onPacket);
  const onOutput = (line: string) => {
    scan.add(line);
    if (scan.isOverLimit) listeners.onOverLimit?.();
    return true;
  };
  const onLog = (line: string) => {
    scan.endsAbruptly ||= /partial file|File ended prematurely/.test(line);
    listeners.onLog?.(line);
  };
  const args = ['-v', 'error', '-of', 'csv=p=0', '-show_entries', ENTRIES, ...input];
  await run('ffprobe', args, workspace, { onOutput, onLog });
  return scan.finish();
}
