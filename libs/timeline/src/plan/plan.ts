import type { Cue, Limits, Rate, Size, Warning } from '../media.js';
import { perSecond, toFrames, toSeconds } from '../rate.js';
import { FORMATS, type Format, type Metadata, type Quality } from '../schema/output.js';
import type { EditRequest } from '../schema/requests.js';
import type { Scene } from '../schema/timeline.js';
import type { Copy, PictureEncoding, Segment, SilenceSearch, Soundtrack } from '../work.js';
import { copiesOf } from './copies.js';
import { frameCost } from './cost.js';
import { briefOf, editOf, type Edit } from './edit.js';
import { shrunk } from './geometry.js';
import { silenceSearchOf, trimOf } from './lengths.js';
import { resolveOutputs, type Target } from './outputs.js';
import { field, refuse, refuseOverLimit, seconds } from './refuse.js';
import { endOf } from './schedule.js';
import { segmentOf } from './segments.js';
import type { Sources } from './sources.js';
import { stretchesOf } from './stretches.js';
import { layoutWarnings, sourceWarnings, summarize } from './warnings.js';

/** CPU seconds that a segment aims to stay under: short enough to share out, long enough to compress well. */
const SEGMENT_COST = 16;
const GRID_SECONDS = [16, 8, 4, 2, 1];
const LADDER_KEYFRAME_SECONDS = 2;
const MAX_GIF_SECONDS = 600;
/** The size that podcast directories ask for. */
const COVER_PIXELS = 1400;
const HAS_COVER: Format[] = ['mp4', 'mp3', 'm4a', 'm4b', 'opus', 'flac'];
const HAS_TAGS: Format[] = [...HAS_COVER, 'webm', 'mov', 'wav'];

export type Track = Size & { segments: (Segment | Copy)[] };
export type Chapter = { start: number; end: number; title: string };

export type PlannedOutput = {
  name: string;
  format: Format;
  quality: Quality;
  download: boolean;
  /** One for each rung of a ladder, and none for sound or text. */
  tracks: Track[];
  soundtrack?: Soundtrack;
  /** What an `srt` or `vtt` holds, or a video's subtitle track. */
  cues: Cue[];
  tags: Omit<Metadata, 'cover'>;
  cover?: Segment;
};

export type Plan = {
  duration: number;
  rate: Rate;
  frames: number;
  scenes: { start: number; duration: number }[];
  chapters: Chapter[];
  outputs: PlannedOutput[];
  /** Work to do together, since it decodes or mixes the same things. */
  batches: (Segment[] | Soundtrack[])[];
  warnings: Warning[];
};

export type PlanOptions = { copying: boolean };

/** What must be searched for pauses before `plan` can settle the timing. */
export function silenceSearches(request: EditRequest, sources: Sources, limits: Limits): SilenceSearch[] {
  const { timeline, pathOf, withPicture } = briefOf(request, sources, limits);
  return timeline.scenes.flatMap((scene, index) => {
    if (!scene.removeSilence || !scene.source) return [];
    const path = pathOf(index);
    const file = sources.get(scene.source, field(path, 'source'), 'video', 'audio');
    return [silenceSearchOf(file, trimOf(scene, path, file, withPicture), path)];
  });
}

/** Turns a request into the work that makes its outputs. The same request and sources always give the same plan. */
export function plan(
  request: EditRequest,
  sources: Sources,
  limits: Limits,
  { copying }: PlanOptions = { copying: true },
): Plan {
  const brief = briefOf(request, sources, limits);
  const edit = editOf(brief, sources, limits);
  const { rate, frames, canvas } = edit;
  const duration = toSeconds(frames, rate);
  const targets = resolveOutputs(brief.outputs, canvas, brief.stem, limits);
  const grid = gridFrames(targets, rate);
  const { loudness, captions } = brief.timeline;

  const outputs = targets.map((target): PlannedOutput => {
    const { name, format, quality, download = true, path } = target;
    const { picture, sound: codec } = FORMATS[format];
    const isText = !picture && !codec;
    if (isText && edit.cues.length === 0)
      refuse(`${path} is ${format}, but there are no captions. Give some subtitles.`);
    if (format === 'gif' && duration > MAX_GIF_SECONDS) {
      refuseOverLimit(`${path} is a gif of ${seconds(duration)}, and the limit is ${MAX_GIF_SECONDS} s. Use mp4.`);
    }
    const isHeard = codec && (!picture || edit.mix.clips.length > 0);
    return {
      name,
      format,
      quality,
      download,
      tracks: target.sizes.map((size) => trackOf(target, size, grid, edit, copying)),
      soundtrack: isHeard ? { kind: 'soundtrack', mix: edit.mix, loudness, encoding: { codec, quality } } : undefined,
      cues: isText || (picture && codec && captions?.burn === false) ? edit.cues : [],
      ...metadataOf(target, edit, limits),
    };
  });

  const layouts = targets.flatMap(({ sizes: [size] }) => (size ? layoutWarnings(edit, { ...size, canvas }) : []));
  return {
    duration,
    rate,
    frames,
    scenes: edit.scenes.map((scene) => ({
      start: toSeconds(scene.start, rate),
      duration: toSeconds(scene.frames, rate),
    })),
    chapters: chaptersOf(edit),
    outputs,
    batches: batchesOf(outputs),
    warnings: summarize([...sourceWarnings(sources.all()), ...edit.warnings, ...layouts]),
  };
}

function encodingOf({ format, quality }: Target, rate: Rate): PictureEncoding {
  const keyframeEvery = format === 'hls' ? toFrames(LADDER_KEYFRAME_SECONDS, rate) : undefined;
  return { codec: FORMATS[format].picture ?? 'h264', quality, keyframeEvery };
}

/** The grid comes in a few sizes only, so that requests that differ a little still share segments. */
function gridFrames(targets: Target[], rate: Rate): number {
  const costs = targets.flatMap((target) => target.sizes.map((size) => frameCost(size, encodingOf(target, rate))));
  const costPerSecond = Math.max(...costs) * perSecond(rate);
  const length = GRID_SECONDS.find((each) => each * costPerSecond <= SEGMENT_COST) ?? 1;
  return length * Math.max(1, Math.round(perSecond(rate)));
}

function trackOf(target: Target, size: Size, grid: number, edit: Edit, copying: boolean): Track {
  const frame = { ...size, canvas: edit.canvas };
  const copies = copying && target.format === 'mp4' ? copiesOf(edit, size, target.quality) : undefined;
  const encoding = { ...encodingOf(target, edit.rate), ...(copies && { besideCopies: true }) };
  const stretches = stretchesOf(edit, grid, copies ?? []);
  if (target.format !== 'jpg') {
    const encoded = stretches.map((each) => ({ ...segmentOf(each, edit, frame, encoding), start: each.start }));
    const pieces = [...encoded, ...(copies ?? [])].sort((a, b) => a.start - b.start);
    return { ...size, segments: pieces.map(({ start: _, ...piece }) => piece) };
  }
  const { at = 0, path } = target;
  const duration = toSeconds(edit.frames, edit.rate);
  const wanted = Math.min(edit.frames - 1, toFrames(at, edit.rate));
  const stretch = stretches.find((each) => endOf(each) > wanted);
  if (!stretch || at > duration) refuse(`${path}.at is ${seconds(at)}, but the output lasts ${seconds(duration)}.`);
  // A transition cannot be entered halfway.
  const part = stretch.transition ? stretch : { ...stretch, start: wanted, frames: 1 };
  return { ...size, segments: [segmentOf(part, edit, frame, { ...encoding, pick: wanted - part.start })] };
}

/** The first frame of a scene, as a JPEG. */
export function posterOf(scene: Scene, size: Size, sources: Sources, limits: Limits): Segment {
  const request = {
    timeline: { ...size, scenes: [{ ...scene, fit: 'cover' as const }] },
    outputs: [{ format: 'jpg' as const }],
  };
  return plan({ tool: 'render', request }, sources, limits).outputs[0]!.tracks[0]!.segments[0] as Segment;
}

function metadataOf(
  { metadata = {}, format, path }: Target,
  edit: Edit,
  limits: Limits,
): Pick<PlannedOutput, 'tags' | 'cover'> {
  const { cover: source, ...tags } = metadata;
  const still = source && edit.sources.get(source, `${path}.metadata.cover`, 'still').media.picture;
  const cover = still ? posterOf({ source }, shrunk(still, COVER_PIXELS), edit.sources, limits) : undefined;
  const lost = Object.keys(metadata).filter((key) => !(key === 'cover' ? HAS_COVER : HAS_TAGS).includes(format));
  if (lost.length > 0) {
    edit.warnings.push({
      code: 'METADATA_IGNORED',
      message: `${path} is ${format}, which cannot hold ${lost.join(', ')}.`,
    });
  }
  return { tags, cover: HAS_COVER.includes(format) ? cover : undefined };
}

/** Players show no gap before the first chapter, so what comes before it gets one. */
function chaptersOf({ scenes, frames, rate }: Edit): Chapter[] {
  const marks = scenes.flatMap(({ scene, start }) => (scene.chapter ? [{ start, title: scene.chapter }] : []));
  if (marks[0]?.start) marks.unshift({ start: 0, title: 'Start' });
  return marks.map(({ start, title }, index) => ({
    start: toSeconds(start, rate),
    end: toSeconds(marks[index + 1]?.start ?? frames, rate),
    title,
  }));
}

function batchesOf(outputs: PlannedOutput[]): Plan['batches'] {
  const soundtracks = outputs.flatMap((output) => output.soundtrack ?? []);
  const segments = outputs.flatMap(({ format, tracks }) =>
    tracks.flatMap((track) => {
      let end = 0;
      return track.segments.flatMap((segment) => {
        const batch = `${end} to ${(end += segment.frames)}`;
        return segment.kind === 'copy' ? [] : [{ segment, batch: format === 'jpg' ? segment : batch }];
      });
    }),
  );
  const pictures = [...Map.groupBy(segments, ({ batch }) => batch).values()].map((all) =>
    all.map(({ segment }) => segment),
  );
  const covers = outputs.flatMap((output) => output.cover ?? []);
  return [soundtracks, covers, ...pictures].filter((batch) => batch.length > 0);
}
