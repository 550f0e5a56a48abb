import { MOST, roundTo, toSeconds, type Media } from '@renderhall/timeline';
import { overLimit, unreadable } from '../faults.js';
import { ANIMATED_FORMATS, type Located } from '../input.js';
import { plain, ProgramFailed, type Workspace } from '../run.js';
import { frameRateOf } from './frame-rate.js';
import { codedOf } from './gops.js';
import { pictureStream, soundStreams, type Header } from './header.js';
import type { Scan } from './packets.js';
import { probePicture } from './picture.js';
import { profileOf } from './profile.js';
import { read, type PixelLimits } from './read.js';
import { isStill, seekableCopy, seeksExactly } from './seekable-copy.js';
import { changingForm, checkSound, soundOf } from './sound.js';

/** `copy` is the path of a seekable copy, which `media` then describes. */
export type Probed = { media: Media; copy?: string };

/** Sound that leads the picture by less than this is a codec's run-in, not part of the recording. */
const RUN_IN_SECONDS = 0.1;

/** Finds out what a video, sound or still really holds, or refuses it by name. */
export async function probe(file: Located, limits: PixelLimits, workspace: Workspace): Promise<Probed> {
  try {
    const [header, scan] = await read(file, limits, workspace);
    const sounds = heardIn(header, scan);
    checkSound(file, sounds);
    const form = await changingForm(file, sounds, workspace);
    const isSeekable = seeksExactly(header, scan);
    if (isSeekable && !form) return { media: await describe(file, header, scan, limits, workspace) };
    // A copy is whole in itself, so only its source shows that something is missing.
    const claimedDuration = isSeekable || header.container === 'avi' ? shortfall(file, header, scan) : undefined;
    const copy = { ...file, location: await seekableCopy(file, header, form, limits, workspace) };
    const media = await describe(copy, ...(await read(copy, limits, workspace)), limits, workspace);
    return { media: { ...media, ...(claimedDuration && { claimedDuration }) }, copy: copy.location };
  } catch (error) {
    throw error instanceof ProgramFailed ? unreadable(file.name, causeOf(error.log)) : error;
  }
}

const heardIn = (header: Header, scan: Scan) => soundStreams(header).filter(({ index }) => scan.streams.has(index));

function lengthOf({ name }: Located, ...lengths: number[]): number {
  const length = Math.max(...lengths);
  if (length > MOST.sourceSeconds) throw overLimit(name, `lasts ${Math.round(length)} s`, `${MOST.sourceSeconds} s`);
  return length;
}

function causeOf(log: string[]): string {
  const text = log.join('\n');
  if (text.includes('moov atom not found')) {
    return 'it has no index, so it was cut short or its recording never finished. Send the whole file.';
  }
  if (/not on whitelist|Invalid data found/.test(text))
    return 'it is not a video, sound or image format that is supported.';
  return `it is damaged (${plain(log[0] ?? 'no cause given')}).`;
}

async function describe(
  file: Located,
  header: Header,
  scan: Scan,
  limits: PixelLimits,
  workspace: Workspace,
): Promise<Media> {
  const claimedDuration = shortfall(file, header, scan);
  const audio = heardIn(header, scan);
  const soundStart = audio[0] && (audio[0].start_time ?? scan.streams.get(audio[0].index)?.first);
  const stream = pictureStream(header);
  const packets = stream && scan.streams.get(stream.index);
  if (!stream || !packets) {
    const origin = soundStart ?? 0;
    const sound = soundOf(file, audio, scan, origin);
    if (!sound) throw unreadable(file.name, 'it holds no picture or sound.');
    return { kind: 'audio', origin, duration: lengthOf(file, sound.duration), claimedDuration, sound };
  }

  const isSingle = isStill(header) || (packets.count === 1 && audio.length === 0);
  const maxPixels = isSingle ? limits.stillPixels : limits.videoPixels;
  const { picture, startsAt } = await probePicture(file, header, stream, maxPixels, workspace);
  if (isSingle)
    return { kind: 'still', picture: { ...picture, color: { ...picture.color, ...(await profileOf(file)) } } };

  const origin = soundStart !== undefined && soundStart < startsAt - RUN_IN_SECONDS ? soundStart : startsAt;
  const rate = frameRateOf(packets.times, stream.r_frame_rate);
  const since = (time: number) => roundTo(time - origin, 6);
  const duration = since(packets.end > packets.last ? packets.end : packets.last + toSeconds(1, rate));
  // An animation's frames build on one another, whatever their flags say.
  const keyframes = ANIMATED_FORMATS.includes(header.container) ? [] : packets.gops.map(({ time }) => since(time));
  const coded = codedOf(stream, picture, packets, origin, rate);
  const sound = soundOf(file, audio, scan, origin);
  return {
    kind: 'video',
    origin,
    duration: lengthOf(file, duration, sound?.duration ?? 0),
    claimedDuration,
    picture: { ...picture, rate, duration, lastFrameAt: since(packets.last), keyframes, coded },
    sound,
  };
}

/** Refuses a file that stops in mid-packet. One that is only shorter than its header says gives that header's length. */
function shortfall(file: Located, { format, isEstimated }: Header, scan: Scan): number | undefined {
  const ends = [...scan.streams.values()].map(({ end }) => end);
  const held = Math.max(0, ...ends);
  const claimed = isEstimated ? 0 : (format.duration ?? 0);
  if (scan.endsAbruptly && claimed > 0) {
    const amounts = `it should last ${roundTo(claimed, 1)} s but stops at ${roundTo(held, 1)} s`;
    throw unreadable(file.name, `${amounts}, so it was cut short. Send the whole file.`);
  }
  return held > 0 && claimed - held > Math.max(0.5, claimed * 0.01) ? claimed : undefined;
}
