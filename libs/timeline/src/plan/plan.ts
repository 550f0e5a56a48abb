import { MOST, type Limits } from '../limits.js';
import type { Cue, Rate, Size, Warning } from '../media.js';
import { toSeconds } from '../rate.js';
import { FORMATS, type Format, type Metadata, type Quality } from '../schema/output.js';
import type { EditRequest } from '../schema/requests.js';
import type { Scene } from '../schema/timeline.js';
import type { Segment, SilenceSearch, Soundtrack } from '../work.js';
import { briefOf } from './brief.js';
import { editOf, type Edit } from './edit.js';
import { shrunk } from './geometry.js';
import { silenceSearchOf, trimOf } from './lengths.js';
import { resolveOutputs, type Target } from './outputs.js';
import { field, refuse, refuseOverLimit, seconds } from './refuse.js';
import type { Sources } from './sources.js';
import { gridFrames, trackOf, type Track } from './tracks.js';
import { layoutWarnings, sourceWarnings, summarize } from './warnings.js';

/** The size that podcast directories ask for. */
const COVER_PIXELS = 1400;
const HAS_COVER: Format[] = ['mp4', 'mp3', 'm4a', 'm4b', 'opus', 'flac'];
const HAS_TAGS: Format[] = [...HAS_COVER, 'webm', 'mov', 'wav'];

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
    if (isText && edit.cues.length === 0 && captions?.from !== 'speech')
      refuse(`${path} is ${format}, but there are no captions. Give some subtitles or narration text.`);
    if (format === 'gif' && duration > MOST.gifSeconds) {
      refuseOverLimit(`${path} is a gif of ${seconds(duration)}, and the limit is ${MOST.gifSeconds} s. Use mp4.`);
    }
    const isHeard = codec && (!picture || edit.mix.clips.length > 0);
    return {
      name,
      format,
      quality,
      download,
      tracks: target.sizes.map((size) => trackOf(target, size, grid, edit, copying)),
      soundtrack: isHeard ? { kind: 'soundtrack', mix: edit.mix, loudness, encoding: { codec, quality } } : undefined,
      cues: isText ? edit.cues : picture && codec ? edit.subtitleTrack : [],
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
