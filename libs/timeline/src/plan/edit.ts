import type { Limits } from '../limits.js';
import type { Cue, Rate, Size, Warning } from '../media.js';
import { toRate, toSeconds } from '../rate.js';
import { mapSources } from '../schema/map-sources.js';
import type { Timeline } from '../schema/timeline.js';
import { toHex } from '../schema/values.js';
import type { Mix } from '../work.js';
import type { Brief } from './brief.js';
import { Budget } from './budget.js';
import { captionShowings, stacked } from './captions.js';
import { captionsFrom, cuesOf } from './cues.js';
import { showingsOf, type Showing } from './layers.js';
import { lengthsOf, materialOf } from './lengths.js';
import { mixOf, type SoundShape } from './mix.js';
import { resize } from './outputs.js';
import { refuseOverLimit, seconds } from './refuse.js';
import { regionsOf, type Regions } from './regions.js';
import { schedule, type Slot } from './schedule.js';
import type { Sources } from './sources.js';
import { endOf } from './spans.js';

export type StagedScene = Slot & Regions & { background: string; showings: Showing[] };

/** A timeline with every time settled, in frames. It has no layout yet, so one edit serves outputs of any shape. */
export type Edit = {
  canvas: Size;
  /** With no picture to make, a "frame" is one sample, so that sound is cut exactly. */
  rate: Rate;
  frames: number;
  background: string;
  scenes: StagedScene[];
  /** The timeline's own layers, then the burnt-in captions. */
  showings: Showing[];
  cues: Cue[];
  /** The captions that are not burnt in. */
  subtitleTrack: Cue[];
  mix: Mix;
  sources: Sources;
  limits: Limits;
  budget: Budget;
  warnings: Warning[];
};

export function editOf({ timeline, withPicture, pathOf }: Brief, sources: Sources, limits: Limits): Edit {
  const warnings: Warning[] = [];
  const budget = new Budget();
  const materials = timeline.scenes.map((scene, index) => materialOf(scene, pathOf(index), sources, withPicture));
  const footage = materials.flatMap(({ file }) => (file?.media.kind === 'video' ? [file.media.picture] : []))[0];
  const shape = withPicture ? ({ sampleRate: 48_000, channels: 2 } as const) : soundShapeOf(timeline, sources);
  const pictureRate = timeline.fps ? toRate(timeline.fps) : (footage?.rate ?? toRate(30));
  const rate = withPicture ? pictureRate : toRate(shape.sampleRate);

  const slots = schedule(materials, lengthsOf(timeline, materials, sources), rate);
  const frames = slots.reduce((most, slot) => Math.max(most, endOf(slot)), 0);
  if (toSeconds(frames, rate) > limits.outputSeconds) {
    const length = seconds(toSeconds(frames, rate));
    refuseOverLimit(`The output would last ${length}, and the limit is ${limits.outputSeconds} s. Render it in parts.`);
  }

  const background = toHex(timeline.background ?? 'black');
  const scenes = slots.map((slot) => {
    const parent = { frames: slot.frames, rate, name: 'its scene' } as const;
    const showings = showingsOf(slot.scene.layers ?? [], `${slot.path}.`, parent, sources, budget);
    const own = slot.scene.background;
    return { ...slot, ...regionsOf(slot, parent), showings, background: own ? toHex(own) : background };
  });
  // Subtitles show without being asked for, and narration does not.
  const captions = timeline.captions ?? { burn: captionsFrom(timeline) === 'subtitles' };
  const cues = cuesOf(timeline, slots, frames, { rate, sources, budget });
  const shown = withPicture && (timeline.captions ?? captions.burn) ? stacked(cues, budget) : [];
  const subtitleTrack = timeline.captions?.burn === false ? shown : [];
  const showings = [
    ...showingsOf(timeline.layers ?? [], '', { frames, rate, name: 'the timeline' }, sources, budget),
    ...(captions.burn === false ? [] : captionShowings(captions, shown, rate)),
  ];
  const canvas = resize(footage ?? { width: 1920, height: 1080 }, timeline);
  const mix = mixOf(timeline, slots, shape, { rate, sources, budget, warnings });
  return {
    canvas,
    rate,
    frames,
    background,
    scenes,
    showings,
    cues,
    subtitleTrack,
    mix,
    sources,
    limits,
    budget,
    warnings,
  };
}

/** Sound on its own stays mono, or at 44.1 kHz, when all of its sources are. */
function soundShapeOf(timeline: Timeline, sources: Sources): SoundShape {
  let [allMono, allCd] = [true, true];
  mapSources(timeline, (id) => {
    const media = sources.find(id)?.media;
    const sound = media && 'sound' in media ? media.sound : undefined;
    allMono &&= !sound || sound.channels === 1;
    allCd &&= !sound || sound.sampleRate === 44_100;
    return id;
  });
  return { sampleRate: allCd ? 44_100 : 48_000, channels: allMono ? 1 : 2 };
}
