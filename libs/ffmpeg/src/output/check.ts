import { dirname, join } from 'node:path';
import { AppError } from '@renderhall/errors';
import { perSecond, roundTo, type PlannedOutput, type Track } from '@renderhall/timeline';
import { ownInput } from '../input.js';
import { pictureStream, readHeader, soundStreams } from '../probe/header.js';
import { scanPackets } from '../probe/packets.js';
import type { Workspace } from '../run.js';
import type { Timing } from './assemble.js';
import { rungName } from './ladder.js';
import { checkSeams } from './seams.js';

/** Lossy sound comes in packets, and a GIF's frames in hundredths of a second. */
const SOUND_TOLERANCE_SECONDS = 0.07;
const GIF_TOLERANCE_SECONDS = 0.15;

/** Reads a finished file back, and throws unless it holds what the plan says: every frame once, in its place. */
export async function checkOutput(
  path: string,
  output: PlannedOutput,
  timing: Timing,
  workspace: Workspace,
): Promise<void> {
  const { format, tracks, soundtrack, name } = output;
  const playlist = (stem: string) => join(dirname(path), `${stem}.m3u8`);
  const files =
    format === 'hls'
      ? [
          ...tracks.map((track) => ({ path: playlist(rungName(track)), track, sound: false })),
          ...(soundtrack ? [{ path: playlist('sound'), sound: true }] : []),
        ]
      : tracks[0] || soundtrack
        ? [{ path, track: tracks[0], sound: soundtrack !== undefined }]
        : [];
  for (const file of files) {
    const [fault] = await Promise.all([
      faultIn(file, output, timing, workspace),
      tracks[0] && checkSeams(path, tracks[0], workspace),
    ]);
    if (fault) throw new AppError('CHECK_FAILED', `${name} failed its check: ${fault}.`);
  }
}

async function faultIn(
  { path, track, sound }: { path: string; track?: Track; sound: boolean },
  { format }: PlannedOutput,
  { rate, frames, duration }: Timing,
  workspace: Workspace,
): Promise<string | undefined> {
  const seen = new Uint8Array(track ? frames : 0);
  let start: number | undefined;
  const mark = (stream: number, time: number) => {
    if (stream !== 0) return;
    start ??= time;
    seen[Math.round((time - start) * perSecond(rate))] = 1;
  };
  const [header, scan] = await Promise.all([
    readHeader(ownInput(path), workspace),
    scanPackets(ownInput(path), workspace, { onPacket: mark }),
  ]);
  if (scan.endsAbruptly) return 'it is cut short';
  const lasts = (index: number | undefined, tolerance: number, what: string) => {
    const packets = scan.streams.get(index ?? -1);
    const length = packets ? packets.end - packets.first : 0;
    return Math.abs(length - duration) > tolerance
      ? `its ${what} lasts ${roundTo(length, 3)} s instead of ${roundTo(duration, 3)} s`
      : undefined;
  };
  const soundFault = sound ? lasts(soundStreams(header)[0]?.index, SOUND_TOLERANCE_SECONDS, 'sound') : undefined;
  if (soundFault || !track) return soundFault;

  const picture = pictureStream(header);
  if (picture?.width !== track.width || picture.height !== track.height) return `its picture is not ${rungName(track)}`;
  if (format === 'jpg') return undefined;
  if (format === 'gif') return lasts(picture.index, GIF_TOLERANCE_SECONDS, 'picture');
  const count = scan.streams.get(picture.index)?.count ?? 0;
  if (count !== frames) return `it has ${count} frames instead of ${frames}`;
  return seen.includes(0) ? `frame ${seen.indexOf(0)} is out of place` : undefined;
}
