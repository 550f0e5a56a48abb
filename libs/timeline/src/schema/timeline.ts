import { z } from 'zod';
import {
  Color,
  Duration,
  Extent,
  Language,
  Loudness,
  Offset,
  Pixels,
  Position,
  Source,
  text,
  Time,
  Volume,
} from './values.js';

// Defaults are the planner's, not the schema's, so that a stored request reads as it was sent.

const Fit = z.enum(['contain', 'cover', 'blur']);
export type Fit = z.infer<typeof Fit>;

export const Region = z.strictObject({ x: Offset, y: Offset, width: Extent, height: Extent });
export type Region = z.infer<typeof Region>;

export const TimedRegion = Region.extend({ start: Time.optional(), duration: Duration.optional() });
export type TimedRegion = z.infer<typeof TimedRegion>;

const placement = {
  position: Position.optional(),
  x: Offset.optional(),
  y: Offset.optional(),
  width: Extent.optional(),
  height: Extent.optional(),
  opacity: z.number().min(0).max(1).optional(),
};

const fades = { fadeIn: Time.optional(), fadeOut: Time.optional() };

const lettering = {
  style: z.enum(['title', 'lower-third', 'caption']).optional(),
  fontFamily: text(200).optional(),
  fontSize: z.number().min(4).max(2000).optional(),
  color: Color.optional(),
  background: Color.optional(),
};

export const Layer = z.strictObject({
  text: text(5000).optional(),
  source: Source.optional(),
  waveform: z.literal(true).optional(),
  start: Time.optional(),
  duration: Duration.optional(),
  ...placement,
  ...fades,
  from: Time.optional(),
  loop: z.boolean().optional(),
  volume: Volume.optional(),
  fit: Fit.optional(),
  ...lettering,
});
export type Layer = z.infer<typeof Layer>;

export const Audio = z.strictObject({
  source: Source,
  start: Time.optional(),
  from: Time.optional(),
  duration: Duration.optional(),
  volume: Volume.optional(),
  loop: z.boolean().optional(),
  duck: z.boolean().optional(),
  ...fades,
});
export type Audio = z.infer<typeof Audio>;

export const Narration = z.strictObject({
  text: text(2e6).optional(),
  voice: text(200).optional(),
  source: Source.optional(),
});
export type Narration = z.infer<typeof Narration>;

export const Transition = z.strictObject({
  type: z
    .enum([
      'fade',
      'fade-black',
      'wipe-left',
      'wipe-right',
      'wipe-up',
      'wipe-down',
      'slide-left',
      'slide-right',
      'slide-up',
      'slide-down',
    ])
    .optional(),
  duration: Duration.optional(),
});
export type TransitionType = NonNullable<z.infer<typeof Transition>['type']>;

export const Scene = z.strictObject({
  source: Source.optional().describe('Video, still, or sound over `background`. Without one, a plain card.'),
  from: Time.optional().describe('Where to start in the source.'),
  to: Time.optional().describe('Where to stop in the source. Or give `duration`.'),
  duration: Duration.optional().describe('Default: the narration, else the rest of the source, else 4.'),
  speed: z.number().min(0.1).max(100).optional(),
  volume: Volume.optional().describe('A gain: 1 as is, 0 mute.'),
  fit: Fit.optional().describe('contain (default) adds bars, cover crops, blur fills the bars with a blurred copy.'),
  position: Position.optional().describe('The part that `cover` keeps.'),
  crop: Region.optional().describe('In source pixels or %.'),
  redact: z.array(TimedRegion).max(200).optional().describe('Source regions to black out.'),
  zoom: z.array(TimedRegion).max(200).optional().describe('Source regions to glide into, hold, and leave.'),
  motion: z.enum(['zoom-in', 'zoom-out', 'pan-left', 'pan-right']).optional(),
  removeSilence: z.boolean().optional(),
  background: Color.optional(),
  narration: Narration.optional().describe(
    'A voice-over: `text` to speak, with a `voice` from list_models, or a recorded `source`.',
  ),
  subtitles: Source.optional().describe('SRT or VTT in source time; it follows the cuts.'),
  chapter: text(200).optional().describe('Starts a chapter with this title.'),
  layers: z
    .array(Layer)
    .max(500)
    .optional()
    .describe(
      'Drawn in order. Each has one of `text`, `source` or `waveform`. `start` counts from the scene. Place by ' +
        '`position`, or the top left corner by `x`, `y`. A source with no size fills the frame, and is mute by default.',
    ),
  audio: z.array(Audio).max(100).optional().describe('Extra sound within this scene.'),
  transition: Transition.optional().describe('Into this scene. Default fade, 0.5 s; it overlaps the scene before.'),
});
export type Scene = z.infer<typeof Scene>;

export const Captions = z.strictObject({
  from: z
    .enum(['narration', 'subtitles', 'speech'])
    .optional()
    .describe('Narration text, the scenes’ `subtitles`, or a transcript of their sound.'),
  language: Language.optional(),
  source: Source.optional().describe('SRT or VTT in output time.'),
  maxWords: z.number().int().min(1).max(100).optional(),
  highlightColor: Color.optional().describe('Of the word being said.'),
  burn: z.boolean().optional().describe('false makes a subtitle track instead.'),
  ...placement,
  ...fades,
  ...lettering,
});
export type Captions = z.infer<typeof Captions>;

export const Timeline = z.strictObject({
  width: Pixels.optional().describe('Size and fps default to the first video’s, else 1920x1080 at 30.'),
  height: Pixels.optional(),
  fps: z.number().min(1).max(240).optional(),
  background: Color.optional(),
  scenes: z.array(Scene).min(1).describe('Played one after another.'),
  layers: z.array(Layer).max(5000).optional().describe('Over all scenes, timed from the start.'),
  audio: z
    .array(Audio)
    .max(2000)
    .optional()
    .describe('Music and effects; they never lengthen the timeline. `duck` lowers one under all other sound.'),
  narration: Narration.optional().describe('One voice-over. Scenes with no length of their own share its length.'),
  captions: Captions.optional(),
  loudness: Loudness.optional().describe('LUFS, such as -16. Unset leaves levels alone.'),
});
export type Timeline = z.infer<typeof Timeline>;
