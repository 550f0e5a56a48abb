import { expect, it } from '@jest/globals';
import { AppError } from '@renderhall/errors';
import * as fc from 'fast-check';
import { mapSources, parseArguments, perSecond, RenderRequest, toClock } from '../index.js';
import { Time } from '../schema/values.js';
import { fuzz, jumbleOf, unlessRefused } from '../testing/fuzz.js';
import { planOf } from '../testing/sources.js';

const time = (min, max) => fc.integer({ min: min * 1000, max: max * 1000 }).map((ms) => ms / 1000);
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys, noNullPrototype: true });

const timing = { start: time(0, 1), duration: time(0.1, 1.9), fadeIn: time(0, 3), fadeOut: time(0, 3) };
const layer = fc.oneof(
  some({ text: fc.constant('Hello'), ...timing }, ['text']),
  some({ source: fc.constantFrom('photo.jpg', 'mute.mp4'), loop: fc.boolean(), width: fc.constant('20%'), ...timing }, [
    'source',
  ]),
  some({ waveform: fc.constant(true), ...timing }, ['waveform']),
);
const region = some(
  {
    x: fc.constant(10),
    y: fc.constant('10%'),
    width: fc.constant(99),
    height: fc.constant(51),
    start: time(0, 1),
    duration: time(0.01, 5),
  },
  ['x', 'y', 'width', 'height'],
);
const common = {
  duration: time(1.2, 40),
  layers: fc.array(layer, { maxLength: 3 }),
  transition: some({ duration: time(0.001, 0.6) }),
};
const scene = fc.oneof(
  some(common),
  some(
    {
      ...common,
      source: fc.constant('photo.jpg'),
      motion: fc.constant('zoom-in'),
      fit: fc.constantFrom('cover', 'blur'),
    },
    ['source'],
  ),
  some(
    {
      ...common,
      source: fc.constant('long.mp4'),
      from: time(0, 300),
      speed: fc.constantFrom(0.25, 0.9, 1.5, 4),
      removeSilence: fc.boolean(),
      redact: fc.array(region, { maxLength: 2 }),
      zoom: fc.array(region, { maxLength: 1 }),
    },
    ['source', 'duration'],
  ),
);
const timeline = some(
  {
    fps: fc.constantFrom(12.5, 23.976, 24, 25, 29.97, 30, 59.94, 60),
    scenes: fc.array(scene, { minLength: 1, maxLength: 12 }),
    layers: fc.array(layer, { maxLength: 3 }),
  },
  ['scenes'],
);

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The plan, and each segment with the output frame that it starts on. */
function laidOut(request) {
  const plan = planOf(request);
  let start = 0;
  const segments = plan.outputs[0].tracks[0].segments.map((segment) => ({
    ...segment,
    start: (start += segment.frames) - segment.frames,
  }));
  return { plan, segments, fps: perSecond(plan.rate) };
}

it('covers every frame exactly once, with the scene that belongs there', async () => {
  await fuzz(
    fc.property(timeline, (request) => {
      // Each scene is told by its background.
      const scenes = request.scenes.map((each, index) => ({ ...each, background: `rgb(${index + 1}, 0, 0)` }));
      const { plan, segments, fps } = laidOut({ ...request, scenes });
      expect(sum(segments.map(({ frames }) => frames))).toBe(plan.frames);
      expect(segments.every(({ frames }) => Number.isInteger(frames) && frames > 0)).toBe(true);

      const shown = scenes.map(() => []);
      for (const { shot, transition, start, frames } of segments) {
        for (const { background } of transition ? [transition.from, shot] : [shot]) {
          shown[Number.parseInt(background.slice(1, 3), 16) - 1]?.push([start, start + frames]);
        }
      }
      plan.scenes.forEach(({ start, duration }, index) => {
        const edges = [Math.round(start * fps), ...shown[index].flat(), Math.round((start + duration) * fps)];
        expect(edges.filter((_, at) => at % 2 === 0)).toEqual(edges.filter((_, at) => at % 2 === 1));
      });
    }),
  );
});

it('puts every cut within half a frame of its running total', async () => {
  await fuzz(
    fc.property(timeline, (request) => {
      const { plan, fps } = laidOut(request);
      let clock = 0;
      request.scenes.forEach(({ duration = 4, transition }, index) => {
        if (transition && index > 0) clock -= transition.duration ?? 0.5;
        expect(Math.abs(plan.scenes[index].start - clock) * fps).toBeLessThan(0.501);
        clock += duration;
      });
      expect(Math.abs(plan.duration - clock) * fps).toBeLessThan(0.501);
    }),
  );
});

it('reads a frame for each that it shows, and plays the sound of that very frame', async () => {
  await fuzz(
    fc.property(timeline, (request) => {
      const { plan, segments, fps } = laidOut(request);
      const clips = plan.outputs[0].soundtrack?.mix.clips ?? [];
      for (const { shot, start, frames } of segments.filter((each) => each.shot.picture?.source === 'long.mp4')) {
        const { reads } = shot.picture;
        expect(sum(reads.map((read) => read.frames))).toBe(frames);
        const sample = Math.round((start / fps) * 48_000);
        const heard = clips
          .filter((clip) => clip.start <= sample + 1 && sample + 1 < clip.start + clip.length)
          .map((clip) => clip.from + ((sample - clip.start) / 48_000) * clip.speed);
        const seen = (reads[0].first * reads[0].speed) / fps;
        expect(Math.min(...heard.map((at) => Math.abs(at - seen)))).toBeLessThan(0.002);
      }
    }),
  );
});

it('copies only whole GOPs, and only where encoding would show the same frames untouched', async () => {
  // What each output frame is: a number for a source frame with nothing done to it.
  const framesOf = (segments) =>
    segments.flatMap(({ kind, first, frames, shot, overlays, transition }) =>
      Array.from({ length: frames }, (_, n) => {
        if (kind === 'copy') return first + n;
        const { reads: [read] = [], redact, camera, crop } = shot.picture ?? {};
        const isCovered = [...overlays, ...shot.overlays].some(
          (each) => n >= each.start && n < each.start + each.frames,
        );
        const isPlain =
          read?.speed === 1 && !transition && !isCovered && !camera && redact.length === 0 && crop.width === 1920;
        return isPlain ? read.first + n : 'changed';
      }),
    );
  let copied = 0;
  await fuzz(
    fc.property(timeline, (request) => {
      const from = (source) =>
        planOf(mapSources({ ...request, fps: 30 }, (name) => name.replace('long.mp4', source))).outputs[0].tracks[0]
          .segments;
      const copies = from('camera.mp4').filter(({ kind }) => kind === 'copy');
      copied += copies.length;
      expect(copies.every(({ first, frames }) => first % 47 === 0 && frames % 47 === 0)).toBe(true);
      expect(framesOf(from('camera.mp4')).join()).toBe(framesOf(from('long.mp4')).join());
    }),
    150,
  );
  expect(copied).toBeGreaterThan(50);
});

it('keeps every overlay inside its segment, and every picture on even pixels', async () => {
  await fuzz(
    fc.property(
      timeline,
      fc.integer({ min: 16, max: 2000 }),
      fc.integer({ min: 16, max: 2000 }),
      (request, width, height) => {
        for (const segment of planOf(request, [{ width, height }]).outputs[0].tracks[0].segments) {
          const overlays = [...segment.overlays, ...segment.shot.overlays];
          expect(
            overlays.every(({ start, frames }) => start >= 0 && frames > 0 && start + frames <= segment.frames),
          ).toBe(true);
          const { x = 0, y = 0, width: across = 2, height: down = 2 } = segment.shot.picture?.place ?? {};
          expect([x, y, across, down].every((pixels) => pixels >= 0 && pixels % 2 === 0)).toBe(true);
          expect(x + across <= segment.width && y + down <= segment.height).toBe(true);
        }
      },
    ),
    150,
  );
});

it('answers any value in any field with a plan or a refusal, never a crash', async () => {
  const fields = [
    'source',
    'from',
    'to',
    'duration',
    'speed',
    'crop',
    'layers',
    'transition',
    'audio',
    'subtitles',
    'narration',
  ];
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    time(0, 700),
    fc.constantFrom('music.mp3', 'talk.srt', 'photo.jpg', '1:02.5', 1e-9),
  );
  await fuzz(
    fc.property(scene, fc.constantFrom(...fields), value, (base, name, given) => {
      let outcome;
      try {
        outcome = planOf({ scenes: [{ ...base, [name]: given }] }).frames > 0;
      } catch (error) {
        if (!(error instanceof AppError)) throw error;
        outcome = error.message.includes('scenes[0]') || error.code === 'LIMIT_EXCEEDED';
      }
      expect(outcome).toBe(true);
    }),
    1500,
  );
});

it('reads a stored request back unchanged', async () => {
  await fuzz(
    fc.property(timeline, (request) => {
      const parsed = parseArguments(RenderRequest, { timeline: request });
      const stored = JSON.parse(JSON.stringify(mapSources(parsed, (source) => source)));
      expect(parseArguments(RenderRequest, stored)).toEqual(parsed);
    }),
  );
});

it('gives any extreme of the schema a plan of whole, finite numbers, or a refusal', async () => {
  const seconds = fc.constantFrom(1e-9, 0.001, 0.04, 0.5, 1.999, 9.6, 30);
  const length = fc.constantFrom(1e-9, 1, 3, 999, 32_768, '0.001%', '100%', '400%');
  const offset = fc.oneof(length, fc.constantFrom(0, -1, -32_768, '-400%'));
  const side = fc.constantFrom(16, 17.5, 1080, 8192);
  const box = { x: offset, y: offset, width: length, height: length };
  const timed = { start: seconds, duration: seconds };
  const played = { ...timed, from: seconds, loop: fc.boolean(), fadeIn: seconds, fadeOut: seconds };
  const picture = fc.constantFrom('take2.mov', 'blink.gif', 'thread.png', 'camera.mp4');
  /** Few fields at once, so that most cases get past their first. */
  const few = (always, fields) =>
    fc
      .tuple(fc.record(always), fc.record(fields), fc.array(fc.constantFrom(...Object.keys(fields)), { maxLength: 3 }))
      .map(([base, all, names]) => ({ ...base, ...Object.fromEntries(names.map((name) => [name, all[name]])) }));
  const list = (item) => fc.array(item, { minLength: 1, maxLength: 2 });
  const fit = fc.constantFrom('cover', 'blur');
  const layers = list(
    fc.oneof(
      few({ source: picture }, { ...box, ...played, fit, volume: fc.constant(1) }),
      few({ text: fc.constant('Hi') }, { ...box, ...timed, fontSize: fc.constantFrom(4, 2000) }),
      few({ waveform: fc.constant(true) }, { ...box, ...timed }),
    ),
  );
  const audio = list(few({ source: fc.constant('voice.wav') }, played));
  const regions = list(few(box, timed));
  const cut = { from: seconds, to: seconds, speed: fc.constantFrom(0.1, 100), transition: some({ duration: seconds }) };
  const scenes = list(
    few(
      { source: picture, duration: fc.constantFrom(undefined, 0.04, 2) },
      {
        ...cut,
        fit,
        layers,
        audio,
        crop: fc.record(box),
        redact: regions,
        zoom: regions,
        subtitles: fc.constant('talk.srt'),
      },
    ),
  );
  const request = few(
    { scenes },
    { width: side, height: side, fps: fc.constantFrom(1, 1.0004, 239.9999), layers, audio },
  );
  const output = few({ format: fc.constantFrom('mp4', 'hls', 'jpg', 'wav') }, { width: side, height: side });
  let planned = 0;
  await fuzz(
    fc.property(request, output, (given, wanted) => {
      const plan = unlessRefused(() => planOf(given, [wanted]));
      planned += Number(plan !== undefined);
      const faults = [];
      JSON.stringify(plan?.batches, (key, value) => {
        const isCount = ['frames', 'width', 'height', 'length', 'period'].includes(key);
        if (typeof value === 'number' && !(isCount ? Number.isInteger(value) && value > 0 : Number.isFinite(value)))
          faults.push([key, value]);
        return value;
      });
      expect(faults).toEqual([]);
    }),
    400,
  );
  expect(planned).toBeGreaterThan(50);
});

it('reads back any time that it writes, and gives any other text seconds or a refusal', async () => {
  await fuzz(
    fc.property(fc.nat(), jumbleOf('0', '59', '60', ':', '.', '-', 'e9', '999999'), (ms, text) => {
      expect(Time.parse(toClock(ms / 1000))).toBeCloseTo(ms / 1000, 6);
      const seconds = unlessRefused(() => parseArguments(Time, text.slice(0, 7))) ?? 0;
      expect(seconds >= 0 && seconds < 1e7).toBe(true);
    }),
  );
});
