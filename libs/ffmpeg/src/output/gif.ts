import { perSecond, type Quality, type Rate } from '@renderhall/timeline';
import { ffmpeg, NOWHERE } from '../ffmpeg.js';
import { Graph, type Pad } from '../graph.js';
import { ownInput } from '../input.js';
import type { Workspace } from '../run.js';

const GIF_FPS: Record<Quality, number> = { draft: 10, standard: 15, high: 25, master: 50 };

/** Two passes, because choosing colours in one would hold every frame in memory. */
export async function makeGif(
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
    [...palette, '-update', '1', 'palette.png', ...survey.map(frames(survey)), ...NOWHERE],
    workspace,
  );
  const graph = new Graph();
  const pads: Pad[] = [frames(graph), { label: `${graph.input(ownInput('palette.png'))}:v`, type: 'video' }];
  const dithered = graph.chain(pads, ['paletteuse=dither=bayer:bayer_scale=4:diff_mode=rectangle']);
  await ffmpeg(graph, [...graph.map(dithered), '-f', 'gif', 'output'], workspace);
}
