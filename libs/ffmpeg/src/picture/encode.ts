import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '@renderhall/errors';
import {
  FRAMES_ENCODED_OF_A_HOLD,
  isHold,
  picturesIn,
  toSeconds,
  type Segment,
  type Warning,
} from '@renderhall/timeline';
import { damageWarning, unreadable } from '../faults.js';
import { ffmpeg, UNTAGGED } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import { opened, ownInput, type OpenSources } from '../input.js';
import type { Workspace } from '../run.js';
import { notingLight } from './canvas.js';
import { compose } from './compose.js';
import { ENCODERS } from './encoders.js';
import { finishHolds } from './holds.js';
import { Props, type KeepProp, type MakeProp } from './props.js';

export type EncodedSegment = { path: string; isBlack: boolean; warnings: Warning[] };

/** Encodes segments in one process, so that they share their decoding, and checks each one's frame count. */
export async function encodeSegments(
  segments: Segment[],
  sources: OpenSources,
  workspace: Workspace,
  { onProgress, keep }: { onProgress?: (share: number) => void; keep?: KeepProp } = {},
): Promise<EncodedSegment[]> {
  const [graph, props] = [new Graph(), new Props()];
  const pictures = segments.flatMap(picturesIn);
  const propNames = segments.map((): string[] => []);
  const outputs = segments.flatMap((segment, index) => {
    const { width, height, rate, encoding } = segment;
    const { depth, filters = [], args } = ENCODERS[encoding.codec];
    const prop = (recipe: unknown, make: MakeProp) => {
      const name = props.ask(recipe, make);
      propNames[index]?.push(name);
      return graph.input(ownInput(name));
    };
    const composed = compose(segment, { graph, sources, width, height, rate, depth, pictures, prop });
    const picked = encoding.pick !== undefined && `trim=start_frame=${encoding.pick}`;
    const cut = isHold(segment) && `trim=end_frame=${framesIn(segment)}`;
    return [
      graph.map(graph.chain(composed, [picked, cut, notingLight(depth, `lit${index}`), ...filters])),
      ['-frames:v', String(framesIn(segment)), '-r', `${rate.num}/${rate.den}`, '-fps_mode', 'cfr'],
      [...UNTAGGED, '-threads', String(workspace.threads)],
      ['-stats_mux_pre', `packets${index}`, '-stats_mux_pre_fmt', '{n}', ...args(segment), `segment${index}`],
    ].flat();
  });
  await props.make(workspace, keep);
  const length = Math.max(...segments.map(({ frames, rate }) => toSeconds(frames, rate)));
  const allDamaged = await ffmpeg(graph, outputs, workspace, {
    onProgress: (seconds) => onProgress?.(seconds / length),
  });

  const inFolder = (name: string) => join(workspace.dir, name);
  const encoded = await Promise.all(
    segments.map(async (segment, index) => {
      const frames = (await readFile(inFolder(`packets${index}`), 'utf8')).split('\n').length - 1;
      const names = [...new Set(picturesIn(segment).map(({ source }) => opened(sources, source).name))];
      const damaged = names.filter((name) => allDamaged.includes(name));
      if (frames !== framesIn(segment)) throw shortOfFrames(frames, segment, names, damaged);
      const warnings = (propNames[index] ?? []).flatMap((name) => props.warningsOf(name));
      warnings.push(...damaged.map((name) => damageWarning(name, 'picture')));
      return { path: inFolder(`segment${index}`), isBlack: (await stat(inFolder(`lit${index}`))).size === 0, warnings };
    }),
  );
  const holds = segments.flatMap((segment, index) => (isHold(segment) ? { ...segment, name: `segment${index}` } : []));
  await finishHolds(holds, workspace);
  return encoded;
}

function framesIn(segment: Segment): number {
  if (segment.encoding.pick !== undefined) return 1;
  return isHold(segment) ? FRAMES_ENCODED_OF_A_HOLD : segment.frames;
}

function shortOfFrames(frames: number, segment: Segment, names: string[], damaged: string[]): AppError {
  if (damaged[0]) return unreadable(damaged[0], 'part of its picture is damaged.');
  return new AppError(
    'CHECK_FAILED',
    `A segment made from ${names.join(', ') || 'no source'} has ${frames} frames instead of ${framesIn(segment)}.`,
  );
}
