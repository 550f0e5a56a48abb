import { MOST, type Limits } from '../limits.js';
import { FORMATS } from '../schema/output.js';
import type { JobRequest } from '../schema/requests.js';
import type { Layer, Narration, Scene, Timeline } from '../schema/timeline.js';
import { captionsFrom } from './cues.js';
import { checkOutputs, spokenOutputs } from './outputs.js';
import { refuse, refuseOverLimit, seconds } from './refuse.js';

const NEED_SOURCE = ['from', 'to', 'speed', 'crop', 'redact', 'zoom', 'motion', 'removeSilence', 'subtitles'] as const;
const NOT_FOR = {
  text: ['from', 'loop', 'volume', 'fit'],
  source: ['style', 'fontFamily', 'fontSize', 'color', 'background'],
  waveform: ['from', 'loop', 'volume', 'fit', 'style', 'fontFamily', 'fontSize', 'background'],
} as const;

/** Refuses the mistakes that show without knowing any source, so that no upload is wasted on them. */
export function checkRequest(job: JobRequest, limits: Limits): void {
  const { tool, request } = job;
  if (tool === 'render') checkTimeline(request.timeline, limits);
  if (tool === 'transcode' || tool === 'inspect_media') checkOrder(request, '');
  if (tool === 'render' || tool === 'transcode') checkOutputs(request.outputs ?? [], limits);
  if (tool !== 'speak') return;
  checkNarration(request, '');
  const outputs = spokenOutputs(request);
  const shown = outputs.findIndex(({ format }) => FORMATS[format].picture);
  if (shown >= 0)
    refuse(`outputs[${shown}].name is a picture’s, but speak makes only sound and subtitles. Use render.`);
  checkOutputs(outputs, limits);
}

function checkNarration({ text, source, voice }: Narration, path: string): void {
  if ((text === undefined) === (source === undefined)) refuse(`${path || 'speak'} needs either text or source.`);
  if (path && source && voice) refuse(`${path}.voice is for text, but the narration is a recording. Remove it.`);
}

function checkTimeline(timeline: Timeline, limits: Limits): void {
  const { scenes, layers, captions, narration } = timeline;
  if (scenes.length > limits.scenes) {
    refuseOverLimit(`scenes has ${scenes.length} items, and the limit is ${limits.scenes}. Render it in parts.`);
  }
  scenes.forEach((scene, index) => checkScene(scene, `scenes[${index}]`));
  layers?.forEach((layer, index) => checkLayer(layer, `layers[${index}]`));
  if (narration) checkNarration(narration, 'narration');
  if (!captions) return;
  checkPlacement(captions, 'captions');
  if (captions.from && captions.source) refuse('captions has both from and source. Keep one.');
  const from = captionsFrom(timeline);
  const narrations = [timeline, ...scenes].flatMap((owner) => owner.narration ?? []);
  if (captions.language && from !== 'speech') refuse('captions.language is only for "from": "speech". Remove it.');
  if (from === 'narration' && narrations.some(({ source }) => source)) {
    refuse('captions cannot follow a recorded narration by its text. Set from to "speech", or give captions a source.');
  }
  if (
    from === 'narration' ? narrations.length === 0 : from === 'subtitles' && !scenes.some((scene) => scene.subtitles)
  ) {
    refuse(
      'captions has nothing to show. Give it a source, give scenes subtitles or narration text, or set from to "speech".',
    );
  }
}

function checkScene(scene: Scene, path: string): void {
  const stray = scene.source ? undefined : NEED_SOURCE.find((name) => scene[name] !== undefined);
  if (stray) refuse(`${path}.${stray} needs a source. Give ${path}.source, or remove ${stray}.`);
  if (scene.to !== undefined && scene.duration !== undefined) refuse(`${path} has both to and duration. Keep one.`);
  if (scene.zoom && scene.motion) refuse(`${path} has both zoom and motion. Keep one.`);
  checkOrder(scene, `${path}.`);
  if (scene.narration) checkNarration(scene.narration, `${path}.narration`);
  const overlap = scene.transition?.duration ?? 0;
  if (overlap > MOST.transitionSeconds) {
    refuseOverLimit(
      `${path}.transition.duration is ${seconds(overlap)}, and the limit is ${MOST.transitionSeconds} s.`,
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
