import { join } from 'node:path';
import { perSecond, roundTo, toFrames, type Range, type Rate } from '@renderhall/timeline';
import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import { Graph, type Pad } from '../graph.js';
import { ownInput, type OpenSource } from '../input.js';
import type { Workspace } from '../run.js';
import { readFootage } from './source.js';

/** The times at which part of a video cuts from one shot to another. */
export async function findCuts(
  source: OpenSource,
  { from, to }: Range,
  rate: Rate,
  workspace: Workspace,
  onProgress: (share: number) => void,
): Promise<number[]> {
  const first = toFrames(from, rate);
  const graph = new Graph();
  // Smoothing the edges of blocks is a good part of decoding, and makes no difference to frames this small.
  const footage = readFootage({ graph, rate, decoding: ['-skip_loop_filter', 'all'] }, source, {
    first,
    frames: Math.max(1, toFrames(to, rate) - first),
    speed: 1,
  });
  // In RGB, since two shots can differ in colour alone.
  const detected = graph.chain(footage, ['scale=160:90:flags=fast_bilinear', 'format=rgb24', 'scdet=threshold=10']);
  const cuts: number[] = [];
  const onReport = (line: string) => {
    const time = /lavfi\.scd\.time: (\S+)/.exec(line)?.[1];
    if (time) cuts.push(roundTo(first / perSecond(rate) + Number(time), 3));
  };
  const options = { onReport, onProgress: (seconds: number) => onProgress(seconds / (to - from)) };
  await ffmpeg(graph, [...graph.map(detected), ...NOWHERE], workspace, options);
  return cuts;
}

/** Lays JPEGs of one size out in rows. */
export async function tile(paths: string[], columns: number, workspace: Workspace): Promise<string> {
  const graph = new Graph();
  const pads = paths.map((path): Pad => ({
    label: `${graph.input(ownInput(path, ['-f', 'jpeg_pipe']))}:v`,
    type: 'video',
  }));
  const layout = `${Math.min(columns, paths.length)}x${Math.ceil(paths.length / columns)}`;
  const sheet = graph.chain(pads, [`concat=n=${pads.length}`, `tile=${layout}:padding=4:color=0x404040`]);
  await ffmpeg(graph, [...graph.map(sheet), '-frames:v', '1', '-q:v', '5', '-f', 'mjpeg', 'sheet'], workspace);
  return join(workspace.dir, 'sheet');
}
