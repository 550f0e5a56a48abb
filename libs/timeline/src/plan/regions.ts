import { perSecond } from '../rate.js';
import type { Region, TimedRegion } from '../schema/timeline.js';
import type { Box, Span } from '../work.js';
import { regionIn } from './geometry.js';
import { refuse } from './refuse.js';
import type { Slot } from './schedule.js';
import { endOf } from './spans.js';
import { spanIn, type Parent } from './timing.js';

/** The parts of a scene's source that it names, in displayed pixels. */
export type Regions = { crop?: Box; redactions: (Span & { box: Box })[]; zooms: (Span & { box: Box })[] };

export function regionsOf({ scene, file, path }: Slot, parent: Parent): Regions {
  if (!file || file.media.kind === 'audio') {
    const stray = (['crop', 'redact', 'zoom', 'motion'] as const).find((name) => scene[name]);
    if (stray) refuse(`${path}.${stray} needs a picture, but ${file?.name} is only sound.`);
    return { redactions: [], zooms: [] };
  }
  const { width, height } = file.media.picture;
  const boxOf = (region: Region, at: string) =>
    regionIn(region, { width, height }) ?? refuse(`${at} lies outside ${file.name}, which is ${width}x${height}.`);
  const timed = (name: 'redact' | 'zoom') =>
    (scene[name] ?? []).map((region, index) => {
      const at = `${path}.${name}[${index}]`;
      const span = spanIn(parent, region, at);
      return { ...(name === 'redact' ? widened(region, parent) : span), box: boxOf(region, at) };
    });
  const zooms = timed('zoom');
  const clash = zooms.findIndex((zoom, index) => zoom.start < endOf(zooms[index - 1] ?? { start: 0, frames: 0 }));
  if (clash > 0)
    refuse(`${path}.zoom[${clash}] starts before the one before it ends. Give each a start and a duration.`);
  return { crop: scene.crop && boxOf(scene.crop, `${path}.crop`), redactions: timed('redact'), zooms };
}

/** A redaction covers every frame that its time touches, not only the nearest ones. */
function widened({ start = 0, duration = Infinity }: TimedRegion, { frames, rate }: Parent): Span {
  const first = Math.floor(start * perSecond(rate) + 1e-6);
  return { start: first, frames: Math.min(frames, Math.ceil((start + duration) * perSecond(rate) - 1e-6)) - first };
}
