import type { z } from 'zod';
import { Metadata, Output } from '../schema/output.js';
import { Audio, Captions, Layer, Narration, Scene, TimedRegion, Timeline, Transition } from '../schema/timeline.js';

// The schemas' own descriptions are kept short, since every tool listing carries them. These are the reference's.

type Notes<Schema extends z.ZodObject> = Record<keyof Schema['shape'], [fallback: string, meaning: string]>;

const section = <Schema extends z.ZodObject>(schema: Schema, notes: Notes<Schema>) => ({ schema, notes });

const placement = {
  position: ['by style, else `center`', 'Where it sits, inside a margin.'],
  x: ['', 'Its left edge, in timeline pixels or % of the frame. Overrides that part of `position`.'],
  y: ['', 'Its top edge.'],
  width: ['', 'In timeline pixels or % of the frame. One side alone keeps a source’s shape. Text wraps within it.'],
  height: ['', 'As `width`. Text shrinks to stay within it.'],
  opacity: ['1', ''],
  fadeIn: ['0', ''],
  fadeOut: ['0', ''],
  fontFamily: ['Noto Sans', 'An installed family, or a font file as a source.'],
  fontSize: ['by style', 'In timeline pixels. At 1080p a title is 96, and the others are 50.'],
  color: ['`white`', 'Of text or a waveform.'],
  background: ['by style', 'A box behind the text. `transparent` gives a shadow instead.'],
} satisfies Partial<Notes<typeof Layer>>;

export const SECTIONS = {
  Timeline: section(Timeline, {
    width: ['the first video’s, else 1920', 'One side alone keeps the default shape. Sizes round down to even.'],
    height: ['the first video’s, else 1080', ''],
    fps: ['the first video’s, else 30', '29.97 means 30000/1001.'],
    background: ['`black`', 'Shows where a scene has no picture.'],
    scenes: ['', 'Played one after another.'],
    layers: ['', 'Over all scenes, timed from the start of the timeline.'],
    audio: ['', 'Timed from the start of the timeline.'],
    narration: ['', 'One voice-over. Scenes with no `duration`, `to` or narration share what is left of its length.'],
    captions: ['the scenes’ `subtitles`', ''],
    loudness: ['levels as they are', 'LUFS, met within 0.5 with a true peak of at most -1 dBTP in each encoded file.'],
  }),
  Scene: section(Scene, {
    source: ['a plain card', 'Video, a still, or sound over `background`.'],
    from: ['0', 'In source time.'],
    to: ['', 'In source time. Not with `duration`.'],
    duration: ['its narration, else the rest of its picture, else 4', 'In output time.'],
    speed: ['1', 'Pitch is kept.'],
    volume: ['1', 'A gain on the source’s own sound.'],
    fit: ['`contain`', '`contain` adds bars, `cover` crops, and `blur` fills the bars with a blurred copy.'],
    position: ['`center`', 'The part that `cover` keeps.'],
    crop: ['', 'A region with no times. Applied before `fit`.'],
    redact: ['', 'Regions to paint black, before `crop` and `zoom`.'],
    zoom: ['', 'Regions to glide into over 0.8 s, hold, and glide out of. In order, and not with `motion`.'],
    motion: ['', 'A steady move of 20% across the whole scene. A pan is named for the way the view travels.'],
    removeSilence: [
      'false',
      'Cuts each pause of 0.5 s or more down to 0.3 s, judged against the recording’s own level.',
    ],
    background: ['the timeline’s', ''],
    narration: ['', 'From the start of the scene. Transitions do not fade it.'],
    subtitles: ['', 'SRT or VTT in source time. They follow trims, `speed` and `removeSilence`.'],
    chapter: ['', 'Starts a chapter with this title.'],
    layers: ['', 'Timed from the start of the scene, and drawn in order.'],
    audio: ['', 'Timed from the start of the scene.'],
    transition: ['a cut', 'Into this scene. The first scene comes in from the timeline’s `background`.'],
  }),
  Narration: section(Narration, {
    text: ['', 'Plain text to speak. A narration has either `text` or `source`.'],
    voice: ['the server’s default', 'An id from `list_models`.'],
    source: ['', 'A recording.'],
  }),
  Transition: section(Transition, {
    type: ['`fade`', 'The sound crossfades with any of them.'],
    duration: ['0.5', 'The scenes overlap by this much, so the whole is shorter by it.'],
  }),
  Layer: section(Layer, {
    text: ['', 'A layer has exactly one of `text`, `source` and `waveform`.'],
    source: ['', 'A still or video, with its transparency. With no size it fills the frame.'],
    waveform: ['', 'Bars that follow the timeline’s sound.'],
    start: ['0', ''],
    duration: ['to the end, or to the end of its video', ''],
    from: ['0', 'In source time.'],
    loop: ['false', 'Repeats from `from`.'],
    volume: ['0', 'Of a video’s sound.'],
    fit: ['`contain`; with no size, `cover`', 'Within `width` and `height`.'],
    style: ['`title`', 'A lower third draws its lines after the first smaller.'],
    ...placement,
  }),
  Region: section(TimedRegion, {
    x: ['', 'In the source’s pixels as displayed, or % of them.'],
    y: ['', ''],
    width: ['', ''],
    height: ['', ''],
    start: ['0', 'From the start of the scene, in output time.'],
    duration: ['to the end', ''],
  }),
  Audio: section(Audio, {
    source: ['', 'Sound, or a video for its sound. It never lengthens its scene or the timeline.'],
    start: ['0', ''],
    from: ['0', 'In source time.'],
    duration: ['to the end', ''],
    volume: ['1', 'A gain.'],
    loop: ['false', 'Repeats from `from`.'],
    duck: ['false', 'About 12 dB lower while any sound that is not ducked plays.'],
    fadeIn: ['0', ''],
    fadeOut: ['0', ''],
  }),
  Captions: section(Captions, {
    from: [
      '`subtitles` if a scene has any, else `narration`',
      '`narration` is its text, and `speech` transcribes the scenes and narration. Not with `source`.',
    ],
    language: ['detected', 'Of the `speech`, as a code such as `en`.'],
    source: ['', 'SRT or VTT in output time. Its own styling and placement are dropped.'],
    maxWords: [
      '12 for `narration` and `speech`',
      'Splits longer cues evenly. Unless a transcript timed the words, their times are estimated from their lengths.',
    ],
    highlightColor: ['', 'Of the word being said, by the same times.'],
    burn: ['true', '`false` makes a subtitle track in `mp4`, `mov`, `webm` and `hls` instead.'],
    style: ['`caption`', ''],
    ...placement,
  }),
  Output: section(Output, {
    format: ['by `name`, else `mp4`', ''],
    name: ['`render`, or a transcode’s source’s', 'The extension is added if it is missing.'],
    width: ['the timeline’s', 'One side alone scales. Both lay the timeline out again at that size.'],
    height: ['the timeline’s', ''],
    quality: ['`standard`', ''],
    at: ['0', 'The frame that a `jpg` shows.'],
    metadata: ['', 'None of a source’s own tags, such as its location, is carried over.'],
    download: ['true', '`false` only stores it.'],
  }),
  Metadata: section(Metadata, {
    title: ['', ''],
    artist: ['', ''],
    album: ['', ''],
    date: ['', ''],
    description: ['', ''],
    cover: ['', 'A still, for `mp4`, `mp3`, `m4a`, `m4b`, `opus` and `flac`.'],
  }),
};
