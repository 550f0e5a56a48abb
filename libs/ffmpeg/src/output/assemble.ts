import { copyFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  FORMATS,
  perSecond,
  toSeconds,
  type Format,
  type Plan,
  type PlannedOutput,
  type Quality,
  type Rate,
  type Track,
} from '@renderhall/timeline';
import { AppError } from '@renderhall/errors';
import pLimit from 'p-limit';
import { ffmpeg } from '../ffmpeg.js';
import { Graph, type Pad } from '../graph.js';
import { ownInput } from '../input.js';
import { timescaleOf } from '../picture/encoders.js';
import { MOST_FRAMES_AHEAD } from '../probe/gops.js';
import type { Workspace } from '../run.js';
import { makeLadder } from './ladder.js';
import { parameterSetsOf, unite, writeParameterSets } from './parameter-sets.js';
import { subtitleFile, subtitleInput, tagArguments } from './tags.js';

/** The finished pieces of an output, as paths: each track's segments in order, the soundtrack, and a JPEG cover. */
export type Pieces = { tracks: string[][]; soundtrack?: string; cover?: string };
export type Timing = Pick<Plan, 'rate' | 'frames' | 'duration' | 'chapters'>;

const INDEX_FIRST = ['-movflags', '+faststart'];
const CONTAINERS: Partial<Record<Format, string[]>> = {
  mp4: ['-c:s', 'mov_text', ...INDEX_FIRST, '-f', 'mp4'],
  mov: ['-c:s', 'mov_text', ...INDEX_FIRST, '-f', 'mov'],
  webm: ['-cues_to_front', '1', '-f', 'webm'],
  m4a: [...INDEX_FIRST, '-f', 'ipod'],
  m4b: [...INDEX_FIRST, '-brand', 'M4B ', '-f', 'ipod'],
  // Version 2.3 is the newest that Windows and many car stereos read.
  mp3: ['-id3v2_version', '3', '-f', 'mp3'],
  opus: ['-f', 'opus'],
  flac: ['-f', 'flac'],
  wav: ['-rf64', 'auto', '-f', 'wav'],
};
const GIF_FPS: Record<Quality, number> = { draft: 10, standard: 15, high: 25, master: 50 };

/** Joins an output's pieces without encoding them again. Gives the file, or for `hls` its first playlist. */
export async function assemble(
  output: PlannedOutput,
  pieces: Pieces,
  timing: Timing,
  workspace: Workspace,
): Promise<string> {
  const { format, cues } = output;
  const path = join(workspace.dir, 'output');
  if (format === 'jpg') return pieces.tracks[0]?.[0] ?? path;
  if (format === 'srt' || format === 'vtt') return writeFile(path, subtitleFile(cues, format)).then(() => path);
  const lists =
    FORMATS[format].picture === 'h264'
      ? await Promise.all(
          output.tracks.map((track, index) => withAllSets(track, pieces.tracks[index] ?? [], workspace)),
        )
      : pieces.tracks;
  const addTracks = (graph: Graph) =>
    output.tracks.map((track, index) => addTrack(graph, track, lists[index] ?? [], timing.rate));
  if (format === 'gif') return makeGif(addTracks, output.quality, timing.rate, workspace).then(() => path);

  const graph = new Graph();
  const add = (file: string, ...options: string[]) => String(graph.input(ownInput(file, options)));
  const tracks = addTracks(graph);
  const args = [
    ...tracks.flatMap((input, index) => ['-map', `${input}:v`, `-bsf:v:${index}`, retimed(timing.rate, format)]),
    ...(pieces.soundtrack ? ['-map', `${add(pieces.soundtrack)}:a`] : []),
  ];
  args.push('-c', 'copy', '-map_metadata', '-1');
  if (format === 'hls') return makeLadder(graph, args, output, timing.duration, workspace);

  if (cues.length > 0) args.push('-map', `${subtitleInput(graph, cues, format)}:s`);
  const coverInTag = pieces.cover && format === 'opus' ? await readFile(pieces.cover) : undefined;
  if (pieces.cover && !coverInTag) {
    args.push('-map', `${add(pieces.cover, '-f', 'jpeg_pipe')}:v`, `-disposition:v:${tracks.length}`, 'attached_pic');
    args.push(`-metadata:s:v:${tracks.length}`, 'comment=Cover (front)');
  }
  if (format === 'mp4' || format === 'mov') args.push('-video_track_timescale', String(timescaleOf(timing.rate)));
  args.push(...tagArguments(graph, output, timing.chapters, coverInTag));
  await ffmpeg(graph, [...args, ...(CONTAINERS[format] ?? []), path], workspace);
  return path;
}

/** The same pieces, with a first one whose header holds the parameter sets of them all. */
async function withAllSets({ segments, width }: Track, paths: string[], { dir }: Workspace): Promise<string[]> {
  const [own = [], ...others] = await pLimit(8).map(new Set(paths), parameterSetsOf);
  const sets = unite([own, ...others].flat());
  if (!sets) throw new AppError('CHECK_FAILED', 'Two segments have parameter sets that clash.');
  const [first = '', ...rest] = paths;
  if (sets.length === own.length) return paths;
  // An encoded piece is shared with the cache. A copied one is this step's own, and may be very large.
  const changed = segments[0]?.kind === 'copy' ? first : join(dir, `first-${width}`);
  if (changed !== first) await copyFile(first, changed);
  await writeParameterSets(changed, sets);
  return [changed, ...rest];
}

function addTrack(graph: Graph, { segments }: Track, paths: string[], rate: Rate): number {
  let frames = 0;
  const microseconds = () => Math.round(toSeconds(frames, rate) * 1e6);
  const entries = segments.map((segment, index) => {
    // Lengths come from the running total, so their rounding never adds up.
    const start = microseconds();
    frames += segment.frames;
    return `file '${paths[index]?.replaceAll("'", "'\\''")}'\nduration ${microseconds() - start}us\n`;
  });
  // Looking ahead would open the second piece, whose header then overwrites the first's.
  return graph.input(
    ownInput(graph.file(entries.join('')), ['-nofind_stream_info', '-f', 'concat', '-safe', '0', '-auto_convert', '0']),
  );
}

/** Puts every frame exactly on the grid. H.264 decodes up to two frames ahead, however short a segment is. */
function retimed({ num, den }: Rate, format: Format): string {
  const tick = `(${den}/${num}/TB)`;
  const ahead = FORMATS[format].picture === 'h264' ? MOST_FRAMES_AHEAD : 0;
  return `setts=pts=round(round(PTS/${tick})*${tick}):dts=round((N-${ahead})*${tick}):duration=round(${tick})`;
}

/** Two passes, because choosing colours in one would hold every frame in memory. */
async function makeGif(
  addTracks: (graph: Graph) => number[],
  quality: Quality,
  rate: Rate,
  workspace: Workspace,
): Promise<void> {
  const every = Math.ceil(perSecond(rate) / GIF_FPS[quality]);
  const frames = (graph: Graph): Pad =>
    graph.chain({ label: `${addTracks(graph)[0]}:v`, type: 'video' }, [
      `fps=${rate.num}/${rate.den * every}:eof_action=pass`,
      'format=bgra',
    ]);
  const survey = new Graph();
  const palette = survey.map(survey.chain(frames(survey), ['palettegen']));
  // The second output shows the watchdog that the pass is moving.
  await ffmpeg(
    survey,
    [...palette, '-update', '1', 'palette.png', ...survey.map(frames(survey)), '-f', 'null', '-'],
    workspace,
  );
  const graph = new Graph();
  const pads: Pad[] = [frames(graph), { label: `${graph.input(ownInput('palette.png'))}:v`, type: 'video' }];
  const dithered = graph.chain(pads, ['paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle']);
  await ffmpeg(graph, [...graph.map(dithered), '-f', 'gif', 'output'], workspace);
}
