import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { AppError } from '@renderhall/errors';
import { toSeconds, type Content, type Segment, type Warning } from '@renderhall/timeline';
import { ffmpeg, subfolder, unreadable } from '../ffmpeg.js';
import { Graph } from '../graph.js';
import type { OpenSources } from '../input.js';
import type { Workspace } from '../run.js';
import { mixToFile } from '../sound/mixdown.js';
import { notingLight } from './canvas.js';
import { drawCard } from './card.js';
import { compose } from './compose.js';
import { ENCODERS } from './encoders.js';

export type EncodedSegment = { path: string; isBlack: boolean; warnings: Warning[] };

/** Encodes segments in one process, so that they share their decoding, and checks each one's frame count. */
export async function encodeSegments(
  segments: Segment[],
  sources: OpenSources,
  workspace: Workspace,
  onProgress?: (share: number) => void,
): Promise<EncodedSegment[]> {
  const props = await makeProps(segments, sources, workspace);
  const graph = new Graph();
  const outputs = segments.flatMap((segment, index) => {
    const { width, height, rate, encoding } = segment;
    const { depth, filters = [], args } = ENCODERS[encoding.codec];
    const canvas = { graph, sources, width, height, rate, depth };
    const picture = graph.chain(
      compose(segment, canvas, (content) => props.get(keyOf(content))?.path ?? ''),
      [
        encoding.pick !== undefined && `trim=start_frame=${encoding.pick}`,
        notingLight(depth, `lit${index}`),
        ...filters,
      ],
    );
    return [
      [
        ...graph.map(picture),
        '-frames:v',
        String(framesIn(segment)),
        '-r',
        `${rate.num}/${rate.den}`,
        '-fps_mode',
        'cfr',
      ],
      ['-map_metadata', '-1', '-map_chapters', '-1', '-threads', String(workspace.threads)],
      ['-stats_mux_pre', `packets${index}`, '-stats_mux_pre_fmt', '{n}', ...args(segment), `segment${index}`],
    ].flat();
  });
  const length = Math.max(...segments.map(({ frames, rate }) => toSeconds(frames, rate)));
  const damaged = await ffmpeg(graph, outputs, workspace, { onProgress: (seconds) => onProgress?.(seconds / length) });

  const inFolder = (name: string) => join(workspace.dir, name);
  return Promise.all(
    segments.map(async (segment, index) => {
      const frames = (await readFile(inFolder(`packets${index}`), 'utf8')).split('\n').length - 1;
      if (frames !== framesIn(segment)) throw shortOfFrames(frames, segment, graph, damaged);
      const warnings = contentsOf(segment).flatMap((content) => props.get(keyOf(content))?.warnings ?? []);
      for (const name of damaged) {
        warnings.push({
          code: 'SOURCE_DAMAGED',
          message: `Some frames of ${name} are damaged, and may show glitches.`,
        });
      }
      return { path: inFolder(`segment${index}`), isBlack: (await stat(inFolder(`lit${index}`))).size === 0, warnings };
    }),
  );
}

const framesIn = ({ encoding, frames }: Segment) => (encoding.pick === undefined ? frames : 1);

function shortOfFrames(frames: number, segment: Segment, graph: Graph, damaged: string[]): AppError {
  if (damaged[0]) return unreadable(damaged[0], 'part of its picture is damaged.');
  const names = [...new Set(graph.inputs.flatMap((input) => input.name ?? []))].join(', ') || 'no source';
  return new AppError(
    'CHECK_FAILED',
    `A segment made from ${names} has ${frames} frames instead of ${framesIn(segment)}.`,
  );
}

function contentsOf({ shot, transition, overlays }: Segment): Content[] {
  return [...shot.overlays, ...(transition?.from.overlays ?? []), ...overlays].map((overlay) => overlay.content);
}

function keyOf(content: Content): string {
  return JSON.stringify(content.type === 'text' ? content.card : content.type === 'waveform' ? content.mix : null);
}

async function makeProps(segments: Segment[], sources: OpenSources, workspace: Workspace) {
  const props = new Map<string, { path: string; warnings?: Warning[] }>();
  for (const content of segments.flatMap(contentsOf)) {
    if (content.type === 'picture' || props.has(keyOf(content))) continue;
    const folder = await subfolder(workspace);
    const made =
      content.type === 'text'
        ? await drawCard(content.card, sources, folder)
        : { path: await mixToFile(content.mix, sources, folder) };
    props.set(keyOf(content), made);
  }
  return props;
}
