import { LEAST } from '../limits.js';
import type { Rate, Warning } from '../media.js';
import { toFrames, toSeconds } from '../rate.js';
import type { Audio, Timeline } from '../schema/timeline.js';
import type { Clip, Fade, Mix, Span } from '../work.js';
import type { Budget } from './budget.js';
import { declick, DECLICK_SECONDS, joinRuns, withFades } from './clips.js';
import { refuse, seconds } from './refuse.js';
import type { Slot } from './schedule.js';
import type { Audible, Sources } from './sources.js';
import { endOf } from './spans.js';
import { playedSpanIn, repeats } from './timing.js';

/** A loop up to this long is repeated from memory. A longer one is read again each time round. */
const LOOP_IN_MEMORY_SECONDS = 60;
const NOTICEABLE_SECONDS = 0.5;

export type SoundShape = Pick<Mix, 'sampleRate' | 'channels'>;
type Context = { rate: Rate; samples: Rate; sources: Sources; budget: Budget; warnings: Warning[] };
/** A scene or the timeline, in samples. */
type Room = Span & { name: 'its scene' | 'the timeline' };

/** Every sound of the timeline as one flat list of clips. */
export function mixOf(timeline: Timeline, slots: Slot[], shape: SoundShape, given: Omit<Context, 'samples'>): Mix {
  const context = { ...given, samples: { num: shape.sampleRate, den: 1 } };
  const frames = slots.reduce((most, slot) => Math.max(most, endOf(slot)), 0);
  const room: Room = { ...inSamples({ start: 0, frames }, context), name: 'the timeline' };
  const ofScenes = slots.flatMap((slot, index) => sceneClips(slot, slots[index + 1], context));
  const clips = [
    ...declick(joinRuns(ofScenes, context.samples), context.samples),
    ...slots.flatMap(({ scene, path, ...span }) =>
      narrationClips(scene, `${path}.`, sceneRoom(span, context), context),
    ),
    ...addedClips(timeline, '', room, context),
    ...narrationClips(timeline, '', room, context),
  ];
  return { ...shape, length: room.frames, clips: clips.filter((clip) => clip.volume > 0 && clip.length > 0) };
}

function inSamples(span: Span, { rate, samples }: Context): Span {
  const start = toFrames(toSeconds(span.start, rate), samples);
  return { start, frames: toFrames(toSeconds(endOf(span), rate), samples) - start };
}

const sceneRoom = (span: Span, context: Context): Room => ({ ...inSamples(span, context), name: 'its scene' });

function clipOf(source: string, { start, frames }: Span, changes: Partial<Clip> = {}): Clip {
  return { source, from: 0, speed: 1, start, length: frames, volume: 1, fades: [], ducked: false, ...changes };
}

/** Fades everything in a scene through its transitions. Narration is left out, so that no word is swallowed. */
function sceneClips(slot: Slot, next: Slot | undefined, context: Context): Clip[] {
  const { scene, file, path } = slot;
  const { speed = 1, volume = 1 } = scene;
  const sound = file && file.media.kind !== 'still' ? file.media.sound : undefined;
  context.budget.spend('clips', slot.takes.length);
  const own = slot.takes.flatMap(({ from, ...take }) => {
    if (!file || !sound || from >= sound.duration) return [];
    return [
      clipOf(file.sha256, inSamples({ ...take, start: slot.start + take.start }, context), { from, speed, volume }),
    ];
  });
  const lost = sound && slot.own === undefined ? sound.duration - (slot.ranges.at(-1)?.to ?? 0) : 0;
  if (file && lost > NOTICEABLE_SECONDS && volume > 0 && !scene.removeSilence) {
    const message = `The sound of ${file.name} outlasts its picture by ${seconds(lost)}, which is cut. Set to to keep it.`;
    context.warnings.push({ code: 'AUDIO_CUT_OFF', message });
  }
  const crossfade = (type: Fade['type'], { start, overlap }: Slot): Fade => {
    const span = inSamples({ start, frames: overlap }, context);
    return { type, start: span.start, length: span.frames, shape: 'crossfade' };
  };
  const fades = [crossfade('in', slot), ...(next ? [crossfade('out', next)] : [])];
  const clips = [...own, ...addedClips(scene, `${path}.`, sceneRoom(slot, context), context)];
  return clips.map((clip) => withFades(clip, fades));
}

/** The `audio` of a scene or the timeline, and the sound of its layers. */
function addedClips(owner: Pick<Timeline, 'audio' | 'layers'>, prefix: string, room: Room, context: Context): Clip[] {
  const { sources, rate } = context;
  const audio = (owner.audio ?? []).flatMap((item, index) => {
    const path = `${prefix}audio[${index}]`;
    return playedClips(item, path, sources.sound(item.source, `${path}.source`), room, context);
  });
  const layers = (owner.layers ?? []).flatMap(({ source, volume, ...layer }, index) => {
    const path = `${prefix}layers[${index}]`;
    if (!source || !volume) return [];
    const { media } = sources.get(source, `${path}.source`, 'video');
    // On the frames that its picture uses.
    const onFrame = (time = 0) => toSeconds(toFrames(time, rate), rate);
    const duration = Math.max(onFrame(media.picture.duration), onFrame(layer.from) + toSeconds(1, rate));
    const item = {
      ...layer,
      source,
      volume,
      start: Math.min(onFrame(layer.start), toSeconds(room.frames - 1, context.samples)),
      from: onFrame(layer.from),
    };
    return playedClips(item, path, { ...sources.sound(source, `${path}.source`), duration }, room, context);
  });
  return [...audio, ...layers];
}

function narrationClips({ narration }: Pick<Timeline, 'narration'>, prefix: string, room: Room, context: Context) {
  if (!narration) return [];
  const path = `${prefix}narration`;
  return playedClips({}, path, context.sources.narration(narration, path), room, context);
}

function playedClips(item: Partial<Audio>, path: string, source: Audible, room: Room, context: Context): Clip[] {
  const { samples, budget } = context;
  const { from = 0, volume = 1, loop, duck = false, fadeIn = 0, fadeOut = 0 } = item;
  const local = playedSpanIn({ ...room, rate: samples }, item, source, path);
  const span = { ...local, start: room.start + local.start };
  const rest = source.duration - from;
  if (loop && rest < LEAST.soundLoopSeconds) {
    refuse(`${path} loops ${seconds(rest)} of ${source.name}, and a loop needs ${LEAST.soundLoopSeconds} s or more.`);
  }
  const lost = rest - toSeconds(span.frames, samples);
  if (lost > NOTICEABLE_SECONDS && !loop && !fadeOut && item.duration === undefined && volume > 0) {
    const fix = path.endsWith('narration') ? `Make ${room.name} longer.` : 'Give it a fadeOut or a duration.';
    const message = `${path} (${source.name}) is cut ${seconds(lost)} before its end, where ${room.name} ends. ${fix}`;
    context.warnings.push({ code: 'AUDIO_CUT_OFF', message });
  }
  const ramp = (time: number, isCut: boolean) =>
    Math.min(span.frames, toFrames(time || (isCut ? DECLICK_SECONDS : 0), samples));
  const [rise, fall] = [ramp(fadeIn, from > 0), ramp(fadeOut, Math.abs(lost) > DECLICK_SECONDS)];
  const fades: Fade[] = [
    { type: 'in', start: span.start, length: rise, shape: 'ramp' },
    { type: 'out', start: endOf(span) - fall, length: fall, shape: 'ramp' },
  ];
  const period = Math.max(1, toFrames(rest, samples));
  const inMemory = loop && period < span.frames && rest <= LOOP_IN_MEMORY_SECONDS;
  const pieces = loop && !inMemory ? repeats(span, period) : [span];
  budget.spend('clips', pieces.length);
  budget.spend('mixedHours', toSeconds(span.frames, samples) / 3600);
  const changes = { from, volume, ducked: duck, ...(inMemory && { period }) };
  return pieces.map((piece) => withFades(clipOf(source.sha256, piece, changes), fades));
}
