import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '@renderhall/errors';
import { toSeconds, type Copy } from '@renderhall/timeline';
import { ffmpeg, NOWHERE, UNTAGGED } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { opened, seekTo, sourceInput, type OpenSources } from '../input.js';
import { parameterSetsOf } from '../output/parameter-sets.js';
import type { Workspace } from '../run.js';
import { EIGHT_BIT, notingLight } from './canvas.js';
import type { EncodedSegment } from './encode.js';
import { inMov } from './encoders.js';

/** SEI messages, which is where drones and dashcams record their position, then delimiters and filler. */
const LEFT_OUT = '6|9|12';

/** Takes whole GOPs from a source without decoding them. Any doubt about them is thrown, and the job then encodes. */
export async function copyGops(copy: Copy, sources: OpenSources, workspace: Workspace): Promise<EncodedSegment> {
  const { first, frames, rate } = copy;
  const source = opened(sources, copy.source);
  if (source.media.kind !== 'video') throw new Error(`${source.name} is not video.`);
  const { origin, picture } = source.media;
  const timeOf = (frame: number) => origin + toSeconds(frame, rate);

  const graph = new Graph();
  const input = graph.input(
    sourceInput(source, ['-skip_frame', 'nokey', ...(first > 0 ? seekTo(timeOf(first + 0.5)) : [])]),
    source.name,
  );
  const label = `${input}:${picture.stream}`;
  // A seek may land a GOP early, so packets are chosen by their times.
  const chosen = `noise=drop=lt(pts*tb\\,${timeOf(first - 0.5).toFixed(6)})`;
  const copied = (count: number, ...filters: string[]) =>
    [
      ['-map', label, '-c', 'copy', '-frames:v', String(count), '-bsf:v', [chosen, ...filters].join()],
      // Only the packets that the filters pass are counted, so without this ffmpeg might read on to the source's end.
      ['-to', timeOf(first + frames).toFixed(6)],
    ].flat();
  const keyframes = graph.chain({ label, type: 'video' }, [
    `trim=end=${timeOf(first + frames - 0.5).toFixed(6)}`,
    notingLight(EIGHT_BIT, 'lit'),
  ]);
  const outputs = [
    [...copied(frames, `filter_units=remove_types=${LEFT_OUT}`, 'setts=pts=PTS-STARTPTS:dts=DTS-STARTPTS')],
    [...UNTAGGED, '-tag:v', 'avc1', ...inMov(rate), 'copy'],
    [...copied(1, 'filter_units=pass_types=5'), '-f', 'framecrc', 'idr'],
    [...copied(frames, 'filter_units=pass_types=7|8'), '-f', 'data', 'sets'],
    [...graph.map(keyframes), ...NOWHERE],
  ];
  await ffmpeg(graph, outputs.flat(), workspace);

  const inFolder = (name: string) => join(workspace.dir, name);
  const doubt = (cause: string) => new AppError('CHECK_FAILED', `Frames of ${source.name} cannot be copied: ${cause}.`);
  const [, num, den, pts] =
    /#tb 0: (\d+)\/(\d+)[^]*^0,[^,]*, *(-?\d+)/m.exec(await readFile(inFolder('idr'), 'utf8'))?.map(Number) ?? [];
  const isIdr = Math.abs(((pts ?? NaN) * (num ?? 0)) / (den ?? 1) - timeOf(first)) < toSeconds(0.5, rate);
  if (!isIdr) throw doubt(`frame ${first} is not an IDR`);
  const [known, inBand] = await Promise.all([parameterSetsOf(inFolder('copy')), readFile(inFolder('sets'))]);
  // The filter writes them with start codes, whatever the source has.
  const sets = inBand
    .toString('latin1')
    .replaceAll('\0\0\0\x01', '\0\0\x01')
    .split('\0\0\x01')
    .map((set) => Buffer.from(set, 'latin1'));
  if (sets.some((set) => set.length > 0 && !known.some((each) => each.equals(set))))
    throw doubt('its parameter sets change');
  return { path: inFolder('copy'), isBlack: (await stat(inFolder('lit'))).size === 0, warnings: [] };
}
