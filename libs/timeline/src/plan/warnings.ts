import type { SourceFile, Warning } from '../media.js';
import { roundTo, toSeconds } from '../rate.js';
import type { Card } from '../work.js';
import type { Edit, StagedScene } from './edit.js';
import { intersect, whole } from './geometry.js';
import type { Showing } from './layers.js';
import { frameLayer, type Frame } from './layout.js';
import { ROUNDING_SECONDS } from './lengths.js';
import { seconds } from './refuse.js';
import { frameScene } from './segments.js';
import { textOf } from './text.js';

const MOST_OF_A_KIND = 5;
const SOFT_SCALE = 1.5;

export function sourceWarnings(files: Iterable<SourceFile>): Warning[] {
  return [...files].flatMap(({ name, media }): Warning[] => {
    if (!('claimedDuration' in media) || !media.claimedDuration) return [];
    const amounts = `says it is ${seconds(media.claimedDuration)} long but holds ${seconds(media.duration)}`;
    return [{ code: 'SOURCE_DAMAGED', message: `${name} ${amounts}. Its end may be missing.` }];
  });
}

/** What is legal in this layout but probably unmeant. */
export function layoutWarnings(edit: Edit, frame: Frame): Warning[] {
  const showings = [...edit.scenes.flatMap((scene) => scene.showings), ...edit.showings];
  return [
    ...edit.scenes.flatMap((scene) => sceneWarnings(scene, edit, frame)),
    ...showings.flatMap((showing) => layerWarnings(showing, edit, frame)),
  ];
}

function sceneWarnings(staged: StagedScene, { rate }: Edit, frame: Frame): Warning[] {
  const { scene, file, path, available = Infinity } = staged;
  if (!file || file.media.kind === 'audio') return [];
  const warnings: Warning[] = [];
  const subject = path ? `${path} (${file.name})` : file.name;
  const size = `${frame.width}x${frame.height}`;
  const { shown, place } = frameScene(staged, file.media.picture, frame);
  if (!scene.fit && place.width * place.height < frame.width * frame.height * 0.98) {
    const fix = path ? 'Set its fit to "cover" or "blur", or to "contain" to keep them.' : 'Give only width or height.';
    warnings.push({ code: 'BARS_ADDED', message: `${subject} leaves bars at ${size}. ${fix}` });
  }
  const scale = place.width / shown.width;
  if (scale > SOFT_SCALE) {
    warnings.push({
      code: 'SOURCE_UPSCALED',
      message: `${subject} is enlarged ${roundTo(scale, 1)} times at ${size}.`,
    });
  }
  const held = toSeconds(staged.frames - 1, rate) - available;
  if (held > ROUNDING_SECONDS) {
    const message = `${subject} ends ${seconds(held)} before its narration, so its last frame is held.`;
    warnings.push({ code: 'LAST_FRAME_HELD', message });
  }
  return warnings;
}

function layerWarnings(showing: Showing, { sources }: Edit, frame: Frame): Warning[] {
  const offFrame: Warning = {
    code: 'LAYER_OFF_FRAME',
    message: `${showing.path} lies outside the frame. Check x and y.`,
  };
  if (showing.file) {
    return intersect(frameLayer(showing.layer, showing.file.media.picture, frame).place, whole(frame))
      ? []
      : [offFrame];
  }
  if (!showing.layer.text) return [];
  const { card, pin } = textOf(showing, frame, sources);
  if (pin.x > frame.width || pin.y > frame.height) return [offFrame];
  // Only what cannot fit in any font. The worker measures the rest as it draws.
  const perLine = card.room.width / (card.fontSize * 0.4);
  const lines = card.text.split('\n').reduce((sum, line) => sum + Math.ceil(Math.max(1, line.length) / perLine), 0);
  return lines * card.fontSize * (card.laterLines ?? 1) ** 2 > card.room.height ? [textDoesNotFit(card)] : [];
}

export function textDoesNotFit({ text, fontSize, room }: Card): Warning {
  const start = JSON.stringify(text.length > 40 ? `${text.slice(0, 40).toWellFormed()}…` : text);
  const message = `${start} does not fit ${room.width}x${room.height} at fontSize ${fontSize}, so it is made smaller. Shorten it.`;
  return { code: 'TEXT_DOES_NOT_FIT', message };
}

/** Drops repeats and keeps a few of each kind, so that 2,000 scenes cannot flood a model's context. */
export function summarize(warnings: Warning[]): Warning[] {
  const distinct = new Map(warnings.map((warning) => [warning.message, warning])).values();
  return [...Map.groupBy(distinct, (warning) => warning.code)].flatMap(([code, all]) =>
    all.length <= MOST_OF_A_KIND + 1
      ? all
      : [...all.slice(0, MOST_OF_A_KIND), { code, message: `And ${all.length - MOST_OF_A_KIND} more of this kind.` }],
  );
}
