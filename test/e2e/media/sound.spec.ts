import { describe, expect, it } from '@jest/globals';
import {
  box,
  BT709,
  clock,
  flat,
  from,
  H264,
  lavfi,
  make,
  plain,
  sine,
  STILL,
  tone,
  tones,
  write,
} from './support/make.js';
import { count, expectNear, hear, is, loudnessOf, probe, watch } from './support/measure.js';
import { render, transcode } from './support/studio.js';

const WAV = [{ format: 'wav' }];
const listen = async (timeline) => hear((await render(timeline, WAV)).path);

describe('mixing', () => {
  it('leaves a WAV’s samples as they are', async () => {
    const source = make('noise.wav', lavfi('anoisesrc=d=3:a=0.9:r=48000:seed=1'));
    const { path } = await transcode(source, { from: 1.5, outputs: WAV });
    expect(hear(path).samples).toEqual(hear(source).samples.slice(72_000));
  });

  it('places, trims, scales and fades audio, and never lengthens the timeline', async () => {
    const audio = [{ source: plain(), start: 1, from: 1, volume: 0.5, fadeOut: 1 }];
    const sound = await listen({ scenes: [{ duration: 3 }], audio });
    expect([sound.duration, sound.tone(0.95)]).toEqual([3, 'silent']);
    expectNear([sound.level(800, 1.05, 1.95), sound.level(1200, 2.45, 2.55)], [-21, -27], 0.5);
  });

  it('loops with no gap', async () => {
    const sound = await listen({ scenes: [{ duration: 5 }], audio: [{ source: sine(400, 0.5), loop: true }] });
    expectNear(sound.level(400, 0, 4.9), -12, 0.1);
  });

  it.each([0.05, 0.5])('ducks music by about 12 dB under a voice at %s, and brings it back', async (gain) => {
    const voice = { source: sine(1000, 2, gain), start: 2 };
    const sound = await listen({ scenes: [{ duration: 7 }], audio: [voice, { source: sine(200, 7), duck: true }] });
    expectNear([sound.level(200, 0.5, 1.5), sound.level(200, 2.2, 3.8), sound.level(200, 6, 6.9)], [-12, -24, -12], 2);
    expectNear(sound.level(1000, 2.2, 3.8), 20 * Math.log10(gain), 0.2);
  });

  it('crossfades scenes at even power', async () => {
    const sound = await listen({
      scenes: [{ source: sine(400, 2) }, { source: sine(1000, 2), transition: { duration: 1 } }],
    });
    expectNear(
      [sound.duration, sound.level(400, 1.48, 1.52), sound.level(1000, 1.48, 1.52), sound.level(1000, 2, 3)],
      [3, -15, -15, -12],
      0.3,
    );
  });

  it('changes speed without changing pitch', async () => {
    const sound = await listen({
      scenes: [
        { source: plain(), speed: 2 },
        { source: plain(), to: 0.5, speed: 0.25 },
      ],
    });
    expect([0.25, 0.75, 1.25, 1.75, 3.7].map(sound.tone)).toEqual([400, 800, 1200, 1600, 400]);
  });

  it('makes no click at a cut, and no seam where a source carries on', async () => {
    const source = sine(100, 4, 0.9);
    const { samples } = await listen({
      scenes: [
        { source, to: 1.0025 },
        { source, from: 2.0075, to: 2.5025 },
        { source, from: 2.5025, to: 3 },
      ],
    });
    expect(samples.reduce((most, value, n) => Math.max(most, Math.abs(value - (samples[n - 1] ?? 0))), 0)).toBeLessThan(
      0.02,
    );
    expect(samples[Math.round(1.4975 * 48_000)]).toBeCloseTo(0.9, 2);
  });

  it('plays a scene’s sound on under a cut-away, which is mute unless given a volume', async () => {
    const layers = [
      { source: plain(), duration: 1 },
      { source: plain(), start: 1, from: 2, duration: 1, volume: 1 },
    ];
    const sound = hear((await render({ width: 64, height: 64, scenes: [{ source: sine(1000, 2), layers }] })).path);
    expect([
      sound.level(1000, 0, 1.9) > -13,
      sound.level(400, 0.1, 0.9) > -50,
      sound.level(1200, 1.1, 1.9) > -16,
    ]).toEqual([true, false, true]);
  });

  it.each(['wav', 'mp3', 'm4a'])('never clips a sum that is too loud, in %s', async (format) => {
    const audio = [400, 1000, 1300].map((hertz) => ({ source: sine(hertz, 2, 0.8) }));
    const { samples } = hear((await render({ scenes: [{ duration: 2 }], audio }, [{ format }])).path);
    expect(
      samples.filter((value, n) => Math.abs(value) >= 1 || (value > 0.999 && samples[n - 1] > 0.999)).length,
    ).toBeLessThan(3);
  });
});

describe('sources', () => {
  it('takes an MP3 with a cover as sound alone, starting on time', async () => {
    const cover = make('cover.png', lavfi(flat('magenta', 1)), STILL);
    const source = make(
      'covered.mp3',
      lavfi(tones(3, 44_100)),
      from(cover),
      '-map 0 -map 1 -c:v copy -disposition:v attached_pic',
    );
    const { path } = await render({ width: 64, height: 64, background: 'blue', scenes: [{ source }] });
    expect([probe(path).duration, watch(path).at(1).color(), ...[0.975, 1.025].map(hear(path).tone)]).toEqual([
      3,
      'blue',
      400,
      800,
    ]);
  });

  it.each(['vbr.mp3 -q:a 4', 'raw.aac', 'voice.opus', 'cd.flac', 'memo.m4a', 'old.wma'])(
    'seeks exactly in %s',
    async (kind) => {
      const [name, ...args] = kind.split(' ');
      const source = make(name, lavfi(tone(1000, 60, '0.6*lt(mod(t+0.5,1),0.05)')), args);
      const { path } = await transcode(source, { from: 50, to: 52, outputs: WAV });
      expectNear(
        hear(path).onsets(),
        hear(source)
          .onsets()
          .slice(50, 52)
          .map((time) => time - 50),
        name === 'old.wma' ? 0.05 : 0.002,
      );
    },
  );

  it.each(['mp4', 'opus'])('folds the centre of 5.1 into both sides of %s', async (format) => {
    const centre = lavfi("aevalsrc='0|0|0.5*sin(2*PI*1000*t)|0|0|0':c=5.1(side):d=2:s=48000");
    const { path } = await transcode(make('surround.mkv', lavfi(clock(2), BT709), centre, H264, '-c:a ac3'), {
      outputs: [{ format }],
    });
    expectNear(
      [0, 1].map((channel) => hear(path, channel).level(1000, 0.5, 1.5)),
      [-10.5, -10.5],
      0.5,
    );
  });

  it('takes a broadcast file’s two mono tracks as left and right', async () => {
    const tracks = [lavfi(clock(1), BT709), lavfi(tone(400, 1)), lavfi(tone(800, 1))];
    const { path } = await transcode(make('tracks.mov', ...tracks, '-map 0 -map 1 -map 2', H264, '-c:a pcm_s24le'));
    expect([0, 1].map((channel) => hear(path, channel).tone(0.5))).toEqual([400, 800]);
  });

  it('mixes 8 kHz mono with 48 kHz stereo, at its own pitch and level on both sides', async () => {
    const { path } = await render(
      { scenes: [{ source: make('phone.wav', lavfi(tones(3, 8000))) }, { source: plain() }] },
      WAV,
    );
    expect(probe(path).audio).toMatchObject({ sample_rate: '48000', channels: 2 });
    expectNear(
      [0, 1].map((channel) => hear(path, channel).level(800, 1.1, 1.9)),
      [-12, -12],
      0.2,
    );
  });
});

describe('untouched AAC', () => {
  const recording = (name = 'recording.mp4', ...args) =>
    make(name, lavfi(clock(4), BT709), lavfi(tones(4)), H264, '-ac 2', ...args);
  /** Whether a second of a file's sound is the source's, sample for sample, which no second encode gives. */
  const isCopied = (path, source) => {
    const [ours, theirs] = [path, source].map((each) => hear(each).samples.subarray(0, 48_000));
    return ours.every((value, n) => value === theirs[n]);
  };

  it('is copied to where the output ends, and still measured', async () => {
    const { paths, job } = await transcode(recording(), { to: 2.52, outputs: [{ height: 120 }, { format: 'm4a' }] });
    expect(paths.map((path) => [isCopied(path, recording()), probe(path).duration])).toEqual([
      [true, 2.52],
      [true, 2.52],
    ]);
    expectNear(job.outputs[0].loudness, loudnessOf(paths[0]).lufs, 0.1);
  });

  it('is copied without what its edit list hides', async () => {
    const trimmed = make('trimmed.mp4', '-ss 1.5', from(recording()), '-c copy');
    const { path } = await transcode(trimmed);
    const unhidden = make('unhidden.wav', '-ignore_editlist 1', from(path));
    expect([isCopied(path, trimmed), hear(path).tone(0.48), hear(path).tone(0.52)]).toEqual([true, 800, 1200]);
    expectNear(hear(unhidden).duration, 2.5, 0.07);
  });

  it.each([
    ['a later start', () => recording(), { from: 0.04 }],
    ['a loudness', () => recording(), { loudness: -16 }],
    ['another sample rate', () => recording('cd.mp4', '-ar 44100'), {}],
    ['a gap', () => recording('gap.mp4', ['-af', 'asetpts=PTS+gte(T\\,2)*0.02/TB']), {}],
    ['sound that stops early', () => recording('early.mp4', '-af atrim=end=2'), {}],
  ])('is encoded when there is %s', async (_, source, changes) => {
    const { path } = await transcode(source(), changes);
    expect([isCopied(path, source()), hear(path).tone(1.5)]).toEqual([false, 800]);
    expectNear(hear(path).duration, 4, 0.07);
  });

  it('is encoded when a packet is damaged, so that the output plays through', async () => {
    const damage = ['-bsf:a', 'noise=amount=eq(n\\,100)'];
    const { path, job } = await transcode(make('damaged.mp4', from(recording()), '-c copy', damage));
    expect([hear(path).tone(3.5), job.warnings.map(({ code }) => code)]).toEqual([1600, ['SOURCE_DAMAGED']]);
  });
});

describe('loudness', () => {
  // Bursts with sharp peaks, so that reaching the target takes the limiter.
  const speech = () =>
    make(
      'speech.wav',
      lavfi(
        "aevalsrc='(mod(t*120+2*sin(t*3),1)-0.5+0.3*(random(0)-0.5))*pow(abs(sin(t*11)),12)*lt(mod(t,5),4)*0.1':s=44100:d=12,highpass=90",
      ),
    );

  it.each([-23, -16, -14])('reaches %s LUFS under -1 dBTP in every encoded file', async (loudness) => {
    const outputs = ['mp3', 'm4a', 'opus', 'flac', 'wav'].map((format) => ({ format }));
    const { paths, job } = await transcode(speech(), { loudness, outputs });
    const measured = paths.map(loudnessOf);
    expectNear(
      measured.map(({ lufs }) => lufs),
      count(loudness, 5, 0),
      0.5,
    );
    expect(Math.max(...measured.map(({ truePeak }) => truePeak))).toBeLessThanOrEqual(-1);
    expect(job.outputs.map((output) => output.loudness)).toEqual(measured.map(({ lufs }) => lufs));
  });

  it('leaves silence silent, and says so', async () => {
    const source = make('silent.mp4', lavfi(clock(2), BT709), lavfi('anullsrc=r=48000:cl=stereo:d=2'), H264);
    const { path, job } = await transcode(source, { loudness: -16 });
    expect([hear(path).peak() < -60, job.warnings.map(({ code }) => code)]).toEqual([true, ['OUTPUT_SILENT']]);
  });
});

it('removes silence from picture, sound and subtitles together', async () => {
  const talk = lavfi(
    "aevalsrc='0.05*sin(2*PI*400*(1+floor(t))*t)*(lt(t,1)+gte(t,3))+0.001*(random(0)-0.5)':d=4:s=48000",
  );
  const source = make('pause.mp4', lavfi(clock(4), BT709), talk, H264);
  const subtitles = write('pause.srt', '1\n00:00:03,000 --> 00:00:04,000\nAfter\n');
  const { paths, texts } = await render(
    { scenes: [{ source, removeSilence: true, subtitles }], captions: { burn: false } },
    [{}, { format: 'srt' }],
  );
  const [video, sound] = [watch(paths[0]), hear(paths[0])];
  const yellow = video.frames.findIndex((frame) => frame.color() === 'yellow') / 25;
  expectNear([video.frames.length / 25, yellow], [2.3, 1.3], 0.05);
  expect([
    sound.level(1600, yellow - 0.05, yellow - 0.01) < -50,
    sound.level(1600, yellow + 0.01, yellow + 0.05) > -28,
  ]).toEqual([true, true]);
  expect(texts[1]).toContain(`00:00:0${yellow.toFixed(3).replace('.', ',')} -->`);
});

it('keeps sound and picture within a frame of each other after 500 cuts', async () => {
  const flashes = lavfi(
    flat('black', 8, 25, '64x48'),
    `${box(0, 0, 'iw', 'ih', 'white')}:enable='between(mod(n,25),5,7)'`,
    BT709,
  );
  const beeps = lavfi("aevalsrc='0.5*sin(2*PI*1000*t)*between(mod(t,1),0.2,0.32)':d=8:s=44100");
  const source = make('flash-beep.mp4', flashes, beeps, H264);
  const { path } = await render({
    scenes: count(0, 500).map((n) => ({ source, from: (n % 8) + 0.05, to: (n % 8) + 0.48 })),
  });
  const lit = watch(path).frames.map((frame) => is('white')(frame.rgb()));
  const flashTimes = lit.flatMap((isLit, n) => (isLit && !lit[n - 1] ? [n / 25] : []));
  expect([lit.length, flashTimes.length]).toEqual([215 * 25, 500]);
  expectNear(hear(path).onsets(), flashTimes, 0.005);
});
