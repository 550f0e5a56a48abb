import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FORMATS, type Format, type Plan, type PlannedOutput } from '@renderhall/timeline';
import { ffmpeg } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { ownInput } from '../input.js';
import { timescaleOf } from '../picture/encoders.js';
import { STALL_MS, type Workspace } from '../run.js';
import { IN_MP3 } from '../sound/encoders.js';
import { makeGif } from './gif.js';
import { makeLadder } from './ladder.js';
import { subtitleArguments, subtitleFile } from './subtitles.js';
import { tagArguments } from './tags.js';
import { addTrack, retimed, withAllSets } from './track.js';

/** The finished pieces of an output, as paths: each track's segments in order, the soundtrack, and a JPEG cover. */
export type Pieces = { tracks: string[][]; soundtrack?: string; cover?: string };
export type Timing = Pick<Plan, 'rate' | 'frames' | 'duration' | 'chapters'>;

const INDEX_FIRST = ['-movflags', '+faststart'];
const CONTAINERS: Partial<Record<Format, string[]>> = {
  mp4: [...INDEX_FIRST, '-f', 'mp4'],
  mov: [...INDEX_FIRST, '-f', 'mov'],
  webm: ['-cues_to_front', '1', '-f', 'webm'],
  m4a: [...INDEX_FIRST, '-f', 'ipod'],
  m4b: [...INDEX_FIRST, '-brand', 'M4B ', '-f', 'ipod'],
  mp3: IN_MP3,
  opus: ['-f', 'opus'],
  flac: ['-f', 'flac'],
  wav: ['-rf64', 'auto', '-f', 'wav'],
};
const SAME_AS_THEIR_SOUNDTRACKS: Format[] = ['mp3', 'opus', 'flac', 'wav'];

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
  const isBare = !pieces.cover && timing.chapters.length === 0 && Object.keys(output.tags).length === 0;
  if (pieces.soundtrack && isBare && SAME_AS_THEIR_SOUNDTRACKS.includes(format)) return pieces.soundtrack;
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

  if (cues.length > 0) args.push(...subtitleArguments(graph, cues, format));
  const coverInTag = pieces.cover && format === 'opus' ? await readFile(pieces.cover) : undefined;
  if (pieces.cover && !coverInTag) {
    args.push('-map', `${add(pieces.cover, '-f', 'jpeg_pipe')}:v`, `-disposition:v:${tracks.length}`, 'attached_pic');
    args.push(`-metadata:s:v:${tracks.length}`, 'comment=Cover (front)');
  }
  if (format === 'mp4' || format === 'mov') args.push('-video_track_timescale', String(timescaleOf(timing.rate)));
  args.push(...tagArguments(graph, output, timing.chapters, coverInTag));
  // Moving the index to the front rewrites the whole file, and shows no progress meanwhile.
  const stallMs = STALL_MS + timing.duration * 1000;
  await ffmpeg(graph, [...args, ...(CONTAINERS[format] ?? []), path], workspace, { stallMs });
  return path;
}
