import type { Limits } from '../media.js';
import type { JobRequest } from '../schema/requests.js';
import type { Layer, Scene, Timeline } from '../schema/timeline.js';
import { checkOutputs } from './outputs.js';
import { refuse, refuseOverLimit, seconds } from './refuse.js';

const MAX_TRANSITION_SECONDS = 10;
const NEED_SOURCE = ['from', 'to', 'speed', 'crop', 'redact', 'zoom', 'motion', 'removeSilence', 'subtitles'] as const;
const NOT_FOR = {
  text: ['from', 'loop', 'volume', 'fit'],
  source: ['style', 'fontFamily', 'fontSize', 'color', 'background'],
  waveform: ['from', 'loop', 'volume', 'fit', 'style', 'fontFamily', 'fontSize', 'background'],
} as const;

/** Refuses the mistakes that show without knowing any source, so that no upload is wasted on them. */
export function checkRequest(job: JobRequest, limits: Limits): void {
  if (job.tool === 'add_media') return;
  if (job.tool === 'render') checkTimeline(job.request.timeline, limits);
  else checkOrder(job.request, '');
  if (job.tool !== 'inspect_media') checkOutputs(job.request.outputs ?? [], limits);
}

function checkTimeline({ scenes, layers, captions }: Timeline, limits: Limits): void {
  if (scenes.length > limits.scenes) {
    refuseOverLimit(`scenes has ${scenes.length} items, and the limit is ${limits.scenes}. Render it in parts.`);
  }
  scenes.forEach((scene, index) => checkScene(scene, `scenes[${index}]`));
  layers?.forEach((layer, index) => checkLayer(layer, `layers[${index}]`));
  if (!captions) return;
  checkPlacement(captions, 'captions');
  if (captions.from && captions.source) refuse('captions has both from and source. Keep one.');
  if (!captions.source && !scenes.some((scene) => scene.subtitles)) {
    refuse('captions has nothing to show. Give it a source, or give scenes their subtitles.');
  }
}

function checkScene(scene: Scene, path: string): void {
  const stray = scene.source ? undefined : NEED_SOURCE.find((name) => scene[name] !== undefined);
  if (stray) refuse(`${path}.${stray} needs a source. Give ${path}.source, or remove ${stray}.`);
  if (scene.to !== undefined && scene.duration !== undefined) refuse(`${path} has both to and duration. Keep one.`);
  if (scene.zoom && scene.motion) refuse(`${path} has both zoom and motion. Keep one.`);
  checkOrder(scene, `${path}.`);
  const overlap = scene.transition?.duration ?? 0;
  if (overlap > MAX_TRANSITION_SECONDS) {
    refuseOverLimit(
      `${path}.transition.duration is ${seconds(overlap)}, and the limit is ${MAX_TRANSITION_SECONDS} s.`,
    );
  }
  scene.layers?.forEach((layer, index) => checkLayer(layer, `${path}.layers[${index}]`));
}

function checkOrder({ from = 0, to }: { from?: number; to?: number }, prefix: string): void {
  if (to !== undefined && to <= from) {
    refuse(`${prefix}to is ${seconds(to)}, but from is ${seconds(from)}. Both are times in the source: make to later.`);
  }
}

function checkLayer(layer: Layer, path: string): void {
  const [type, other] = (['text', 'source', 'waveform'] as const).filter((name) => layer[name] !== undefined);
  if (!type) refuse(`${path} is empty. Give it text, a source or "waveform": true.`);
  if (other) refuse(`${path} has both ${type} and ${other}. Make them two layers.`);
  const stray = NOT_FOR[type].find((name) => layer[name] !== undefined);
  if (stray) refuse(`${path}.${stray} does not apply to a ${type} layer. Remove it.`);
  checkPlacement(layer, path);
}

function checkPlacement({ position, x, y }: Pick<Layer, 'position' | 'x' | 'y'>, path: string): void {
  if (position && x !== undefined && y !== undefined) refuse(`${path} has position as well as x and y. Keep one way.`);
}
