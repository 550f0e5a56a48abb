import { expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { fuzz, unlessRefused } from '../../../timeline/src/testing/fuzz.js';
import { frameRateOf } from './frame-rate.js';
import { headerOf, pictureStream, soundStreams } from './header.js';
import { Scan } from './packets.js';

function scanOf(lines: string[]) {
  const scan = new Scan();
  for (const line of lines) scan.add(line);
  return scan.finish();
}

it('finds each GOP of a stream with B-frames, among its sound', async () => {
  await fuzz(
    fc.property(
      fc.array(fc.integer({ min: 7, max: 40 }), { minLength: 1 }),
      fc.integer({ min: -9, max: 9e4 }),
      (pairs, origin) => {
        let frames = 0;
        const starts = pairs.map((count) => (frames += 1 + 2 * count) - 1 - 2 * count);
        const lines = pairs.flatMap((count, gop) =>
          Array.from({ length: 1 + 2 * count }, (_, n) => {
            const time = (origin + (starts[gop] + (n && n + (n % 2 ? 1 : -1))) / 25).toFixed(6);
            return [`video,0,${time},0.040000,9,${n ? '_' : 'K'}__`, `audio,1,${time},0.040000,9,K__,0`, ''];
          }).flat(),
        );
        const [video, sound] = scanOf(lines).streams.values();
        expect([video.count, sound.gops, frameRateOf(video.times, '0/0')]).toEqual([frames, [], { num: 25, den: 1 }]);
        expect(
          video.gops.map(({ time, count, isPlain, isOpen }) => [
            Math.round((time - origin) * 25),
            count,
            isPlain,
            isOpen,
          ]),
        ).toEqual(pairs.map((count, gop) => [starts[gop], 1 + 2 * count, true, false]));
      },
    ),
    50,
  );
});

it('tells an edit list that jumps from one that only trims the ends', () => {
  const isSpliced = (...packets: string[]) =>
    scanOf(packets.map((each) => each.replace(/(\S+) (\S+)/, 'audio,0,$1,1,9,$2,0'))).streams.get(0).isSpliced;
  expect(isSpliced('-1 KD_', '0 K__', '1 K__', '2 KD_')).toBe(false);
  expect(isSpliced('0 K__', '1 K__', '1 KD_', '2 K__')).toBe(true);
});

it('gives any times keyframes in order, and a rate that can be encoded', async () => {
  const time = fc.oneof(
    fc.constant('N/A'),
    fc.double({ min: -1, max: 1, noNaN: true }).map((each) => each.toFixed(6)),
    fc.integer(),
  );
  const line = fc
    .tuple(time, time, fc.constantFrom('K__', '___', 'KD_', '_D_', '__C'))
    .map(([pts, length, flags]) => `video,0,${pts},${length},9,${flags}`);
  const claim = fc.constantFrom('0/0', '1/0', '-25/1', '90000/1', '1/1000', '');
  await fuzz(
    fc.property(fc.array(line), claim, (lines, headerRate) => {
      const { gops = [], times = [] } = scanOf(lines).streams.get(0) ?? {};
      expect(gops.every(({ time, last }, index) => last >= time && time > (gops[index - 1]?.time ?? -Infinity))).toBe(
        true,
      );
      const { num, den } = frameRateOf(times, headerRate);
      expect([Number.isInteger(num), num / den >= 1, num / den <= 243]).toEqual([true, true, true]);
    }),
  );
});

it('chooses streams of the right kind from a header with any field missing or odd, or refuses it', async () => {
  const odd = (...values) =>
    fc.oneof({ arbitrary: fc.constantFrom(...values), weight: 30 }, fc.jsonValue({ maxDepth: 1 }));
  const stream = fc.record(
    {
      index: odd(0, 1),
      codec_type: odd('video', 'audio', 'data'),
      codec_name: odd('h264', 'pcm_s16le'),
      channels: odd(0, 1, 2),
      sample_rate: odd('48000', 'N/A'),
      disposition: odd({ default: 1 }, { attached_pic: 1 }),
    },
    { requiredKeys: ['index'] },
  );
  await fuzz(
    fc.property(
      fc.array(stream, { maxLength: 4 }),
      odd({ format_name: 'mov,mp4', duration: 'N/A' }),
      (streams, format) => {
        const header = unlessRefused(() => headerOf({ streams, format }, false));
        if (!header) return;
        expect(pictureStream(header)?.codec_type ?? 'video').toBe('video');
        expect(
          soundStreams(header).every((each) => each.codec_type === 'audio' && !Number.isNaN(each.sample_rate)),
        ).toBe(true);
      },
    ),
  );
});
