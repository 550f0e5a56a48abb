import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import {
  box,
  BT709,
  clock,
  counter,
  flat,
  folder,
  from,
  H264,
  halves,
  lavfi,
  make,
  plain,
  tone,
  tones,
  write,
} from './support/make.js';
import { count, expectNear, hear, is, numbersOf, probe, watch } from './support/measure.js';
import { render, transcode } from './support/studio.js';

/** The colour and the tone a little after each whole second, and a little before the next. */
function expectClock(path, seconds) {
  const [video, sound] = [watch(path), hear(path)];
  const times = count(0, seconds).flatMap((second) => [second + 0.06, second + 0.94]);
  const wanted = ['red 400', 'green 800', 'blue 1200', 'yellow 1600'].slice(0, seconds).flatMap((each) => [each, each]);
  expect(times.map((time) => `${video.at(time).color()} ${sound.tone(time)}`)).toEqual(wanted);
  expectNear(probe(path).duration, seconds, 0.05);
}

describe('a cut lands on the frame asked for, with its sound', () => {
  // A click on every 25th frame.
  const clicks = lavfi(tone(1000, 14, '0.6*lt(mod(t,1),0.05)'));
  const source = (name, ...args) => make(name, lavfi(counter(14), BT709), clicks, ...args);
  const x264 = `${H264} -g 70 -bf 3`;

  it.each([
    ['B-frames', () => source('b.mp4', x264)],
    ['open GOPs', () => source('open.mp4', x264, '-x264-params open-gop=1:keyint=33')],
    ['HEVC', () => source('hevc.mov', '-c:v libx265 -preset ultrafast -x265-params log-level=none:keyint=33')],
    ['a fragmented MP4', () => source('fragments.mp4', x264, '-movflags frag_keyframe+delay_moov')],
    ['Matroska that starts at 100 s', () => source('late.mkv', x264, '-c:a libopus -output_ts_offset 100')],
    ['a broadcast stream', () => source('broadcast.ts', x264, '-c:a ac3')],
    ['a DVD’s stream', () => source('dvd.mpg', '-c:v mpeg2video -q:v 2 -bf 2 -g 15 -c:a mp2')],
    ['AVI', () => source('old.avi', '-c:v mpeg4 -q:v 2 -c:a pcm_s16le')],
    ['FLV', () => source('stream.flv', x264, '-c:a aac')],
    ['ProRes', () => source('master.mov', '-c:v prores_aw -c:a pcm_s24le')],
    ['MXF', () => source('tape.mxf', '-c:v mpeg2video -q:v 2 -c:a pcm_s16le')],
  ])('in %s', async (_, file) => {
    const { path } = await render({
      scenes: [
        { source: file(), from: 10.52, to: 12.2 },
        { source: file(), from: 2.6, to: 3.4 },
      ],
    });
    expect(numbersOf(path)).toEqual([...count(263, 42), ...count(65, 20)]);
    expectNear(hear(path).onsets(), [0.48, 1.48, 2.08], 0.015);
  });

  it('in a file that was trimmed by an edit list', async () => {
    const trimmed = make('trimmed.mp4', '-ss 3.6', from(source('b.mp4', x264)), '-t 4 -c copy');
    const { path } = await transcode(trimmed, { to: 2 });
    expect(numbersOf(path)).toEqual(count(90, 50));
    expectNear(hear(path).onsets(), [0.4, 1.4], 0.015);
  });

  it('at 29.97 and from 60 fps, across segments', async () => {
    const ntsc = make('ntsc.mkv', lavfi(counter(40, '30000/1001'), BT709), H264);
    const kept = await transcode(ntsc, { from: 1.001 });
    expect([probe(kept.path).video.r_frame_rate, numbersOf(kept.path)]).toEqual(['30000/1001', count(30, 1169)]);
    const fast = make('sixty.mkv', lavfi(counter(20, 60), BT709), H264);
    expect(numbersOf((await render({ fps: 30, scenes: [{ source: fast }] })).path)).toEqual(count(0, 600, 2));
  });
});

describe('timing', () => {
  it('keeps an ordinary file as it is', async () => expectClock((await transcode(plain())).path, 4));

  it('evens out a variable frame rate', async () => {
    const picture = lavfi(clock(4, 30), "select='lt(t,1)+gte(t,3)+not(mod(n,6))'", BT709);
    const { path } = await transcode(
      make('variable.mp4', picture, lavfi(tones(4)), '-fps_mode passthrough -bf 0', H264),
    );
    expectClock(path, 4);
    expect(probe(path).video).toMatchObject({ r_frame_rate: '30/1', nb_frames: '120' });
  });

  it('shows a screen recording’s idle frame when a cut falls long after it', async () => {
    const idle = make(
      'idle.mp4',
      lavfi(counter(30), "select='lt(n,30)+gte(n,700)'", BT709),
      '-fps_mode passthrough',
      H264,
    );
    expect(numbersOf((await transcode(idle, { from: 27.8, to: 28.2 })).path)).toEqual([
      29,
      29,
      29,
      29,
      29,
      ...count(700, 5),
    ]);
  });

  it('reads a browser’s recording, which has no duration or index', async () => {
    const args = [
      ...lavfi(clock(3, 30), BT709),
      ...lavfi(tones(3)),
      ...'-c:v libvpx -deadline realtime -c:a libopus -live 1 -f webm -'.split(' '),
    ];
    const recording = write('browser.webm', execFileSync('ffmpeg', ['-v', 'error', ...args]));
    expectClock((await transcode(recording)).path, 3);
  });

  it('follows a recording that changes size midway', async () => {
    const parts = [
      ['red', '320x240', 0],
      ['blue', '160x120', 1],
    ].map(([color, size, start]) =>
      readFileSync(
        make(`${color}.ts`, lavfi(flat(color, 1, 25, size), BT709), H264, `-bf 0 -output_ts_offset ${start}`),
      ),
    );
    const video = watch((await transcode(write('resized.ts', Buffer.concat(parts)))).path);
    expect([video.frames.length, video.at(0.9).color(0.9, 0.9), video.at(1.1).color(0.9, 0.9)]).toEqual([
      50,
      'red',
      'blue',
    ]);
  });

  it.each([
    ['no sound', () => make('no-audio.mp4', lavfi(clock(2), BT709), H264), 2, 'silent'],
    ['shorter sound', () => make('shorter.mp4', lavfi(clock(3), BT709), lavfi(tones(1)), H264), 3, 'silent'],
    ['longer sound', () => make('longer.mp4', lavfi(clock(2), BT709), lavfi(tones(3)), H264), 2, 800],
  ])('starts the next scene together after a file with %s', async (_, file, seconds, before) => {
    const { path } = await render({ scenes: [{ source: file() }, { source: plain() }] });
    const [video, sound] = [watch(path), hear(path)];
    expect([video.frames.length, sound.tone(seconds - 0.05)]).toEqual([(seconds + 4) * 25, before]);
    expect([video.at(seconds).color(), sound.tone(seconds + 0.03), sound.tone(seconds + 1.03)]).toEqual([
      'red',
      400,
      800,
    ]);
  });

  it('keeps sound that starts late, or has a gap, in its place', async () => {
    const gappy = make(
      'gappy.mkv',
      '-copyts',
      lavfi(clock(4), BT709),
      lavfi(tones(4), "aselect='between(t,1,2)+gte(t,3)'"),
      H264,
      '-c:a pcm_s16le',
    );
    const sound = hear((await transcode(gappy)).path);
    expect([0.5, 1.1, 1.9, 2.5, 3.1, 3.9].map(sound.tone)).toEqual(['silent', 800, 800, 'silent', 1600, 1600]);
  });

  it('follows an MP3 whose rate and channels change midway, as at an advert', async () => {
    const part = (hertz, form) =>
      readFileSync(make(`${hertz}.mp3`, lavfi(tone(hertz, 2)), form, '-write_xing 0 -id3v2_version 0'));
    const joined = write('advert.mp3', Buffer.concat([part(400, '-ar 44100'), part(800, '-ac 2')]));
    const sound = hear((await transcode(joined, { from: 1, to: 4, outputs: [{ format: 'wav' }] })).path);
    expect([sound.duration, ...[0.1, 0.9, 1.3, 2.9].map(sound.tone)]).toEqual([3, 400, 400, 800, 800]);
  });

  it('plays an animated GIF by its own delays', async () => {
    const frames = [
      flat('red', 3, 2),
      `${box(0, 0, 'iw', 'ih', 'lime')}:enable='gte(t,0.5)'`,
      `${box(0, 0, 'iw', 'ih', 'blue')}:enable='gte(t,2)'`,
    ];
    const gif = make(
      'animated.gif',
      lavfi(...frames, "select='lt(n,2)+eq(n,4)',split[a][b];[a]palettegen[p];[b][p]paletteuse"),
      '-fps_mode passthrough -final_delay 100',
    );
    const video = watch((await render({ scenes: [{ source: gif }, { source: gif, from: 2.5 }] })).path);
    expect([0.45, 0.55, 1.95, 2.05, 3.45].map((time) => video.at(time).color())).toEqual([
      'red',
      'green',
      'green',
      'blue',
      'blue',
    ]);
  });
});

describe('geometry', () => {
  it('turns a phone’s rotated video upright, and drops its location', async () => {
    const stored = make('halves.mp4', lavfi(halves(1), BT709), H264);
    const rotated = make(
      'rotated.mov',
      '-display_rotation:v -90',
      from(stored),
      '-c copy -metadata location=+48.85+002.35/ -metadata make=Phoneco',
    );
    const { path } = await transcode(rotated);
    const { width, height, frames } = watch(path);
    expect([width, height, frames[0].color(0.5, 0.2), frames[0].color(0.5, 0.8)]).toEqual([240, 320, 'red', 'blue']);
    expect(readFileSync(path, 'latin1')).not.toMatch(/48\.85|Phoneco|loci/);
  });

  it('rounds an odd size down, with no bar', async () => {
    const odd = make(
      'odd.webm',
      lavfi(halves(1), 'scale=321:241,setsar=1', BT709),
      '-c:v libvpx-vp9 -deadline realtime',
    );
    const { width, height, frames } = watch((await transcode(odd)).path);
    expect([width, height, frames[0].color(0, 0), frames[0].color(0.999, 0.999)]).toEqual([320, 240, 'red', 'blue']);
  });

  it('makes pixels square', async () => {
    const wide = make('anamorphic.mp4', lavfi(halves(1), 'setsar=4/3', BT709), H264);
    expect(probe((await transcode(wide)).path).video).toMatchObject({
      width: 426,
      height: 240,
      sample_aspect_ratio: '1:1',
    });
  });

  it('deinterlaces', async () => {
    const moving = `${flat('black', 1, 50)}[a];${flat('white', 1, 50, '40x240')}[b];[a][b]overlay=x=t*280`;
    const interlaced = make('interlaced.mp4', lavfi(moving, 'interlace=lowpass=0', BT709), H264, '-flags +ildct+ilme');
    const bar = watch((await transcode(interlaced)).path).frames[10].find(is('white'));
    // With both fields showing, it would be 46 wide.
    expectNear(bar.right - bar.left, 40, 2);
  });
});

describe('colour', () => {
  const SIGNALS = {
    smpte2084: (light) =>
      ((0.8359375 + 18.8515625 * (light * 0.0203) ** 0.1593017578125) /
        (1 + 18.6875 * (light * 0.0203) ** 0.1593017578125)) **
      78.84375,
    'arib-std-b67': (light) =>
      light * 0.265 <= 1 / 12
        ? Math.sqrt(light * 0.795)
        : 0.17883277 * Math.log(light * 3.18 - 0.28466892) + 0.55991073,
  };

  it.each(Object.keys(SIGNALS))('maps %s HDR to BT.709, keeping hues and highlights', async (transfer) => {
    // Paper white, BT.709's green as bright, and white at three times the light.
    const patches = [
      [1, 1, 1],
      [0.3293, 0.9195, 0.088],
      [3, 3, 3],
    ].map((light) => light.map(SIGNALS[transfer]));
    const raw = write(
      `${transfer}.rgb`,
      new Uint8Array(new Uint16Array(patches.flat().map((value) => Math.round(value * 65_535))).buffer),
    );
    const filters = `scale=320:240:flags=neighbor,loop=9:1,scale=out_color_matrix=bt2020:out_range=tv,format=yuv420p10le,setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=${transfer}`;
    const hdr = make(
      `${transfer}.mov`,
      '-f rawvideo -pixel_format rgb48le -video_size 3x1',
      from(raw),
      ['-vf', `${filters},setsar=1`],
      '-c:v libx265 -preset ultrafast -x265-params log-level=none:crf=12',
    );
    const { path } = await transcode(hdr);
    expect(probe(path).video).toMatchObject({
      pix_fmt: 'yuv420p',
      color_space: 'bt709',
      color_transfer: 'bt709',
      color_primaries: 'bt709',
    });
    const [white, green, highlight] = [0.15, 0.5, 0.85].map((x) => watch(path).frames[0].rgb(x));
    expectNear(white, [227, 227, 227], 6);
    expectNear(highlight, [249, 249, 249], 6);
    expect([green[1] > 200, green[0] < 70, green[2] < 70]).toEqual([true, true, true]);
  });

  it.each([
    [
      'full-range BT.601',
      'scale=out_color_matrix=bt601:out_range=pc,format=yuv420p,setparams=colorspace=smpte170m:range=pc',
    ],
    [
      'untagged standard definition',
      'scale=out_color_matrix=bt601,format=yuv420p,setparams=colorspace=unknown:range=unknown',
    ],
    [
      'untagged high definition',
      'scale=1280:720:out_color_matrix=bt709,format=yuv420p,setsar=1,setparams=colorspace=unknown:range=unknown',
    ],
    ['10-bit 4:2:2', `${BT709},format=yuv422p10le`],
  ])('keeps the colours of %s', async (name, filters) => {
    const thirds = lavfi(
      flat('0x28b43c', 0.2),
      box(0, 0, 106, 'ih', '0x181818'),
      box(214, 0, 106, 'ih', '0xe8e8e8'),
      filters,
    );
    const [frame] = watch((await transcode(make(`${name.replaceAll(':', '')}.mp4`, thirds, H264))).path).frames;
    expectNear(
      [0.15, 0.5, 0.85].flatMap((x) => frame.rgb(x)),
      [24, 24, 24, 40, 180, 60, 232, 232, 232],
      5,
    );
  });

  it.each([
    ['alpha.webm', '-c:v libvpx-vp9 -deadline realtime -pix_fmt yuva420p'],
    ['alpha.mov', '-c:v prores_ks -profile:v 4444 -pix_fmt yuva444p10le'],
  ])('keeps the transparency of %s', async (name, codec) => {
    const source = make(name, lavfi(flat('red', 0.4), "format=gbrap,geq=r=255:g=0:b=0:a='255*lt(X,160)'"), codec);
    const frame = watch((await render({ background: 'blue', scenes: [{ source }] })).path).frames[5];
    expect([frame.color(0.25), frame.color(0.75)]).toEqual(['red', 'blue']);
  });
});

describe('a file’s name', () => {
  it.each([
    'it\'s a "take", 2.mp4',
    'scene 1: 12:30.mp4',
    '100% off %03d.mp4',
    '{a} [b]; c.mp4',
    '-first.mp4',
    'عطلة 假期 🎬.mp4',
    'wrong.jpg',
    'none',
  ])('%s changes nothing', async (name) => {
    copyFileSync(plain(), join(folder, name));
    const { path, job } = await transcode(join(folder, name));
    expect([watch(path).at(2.5).color(), job.outputs[0].name]).toEqual(['blue', `${name.replace(/\.\w+$/, '')}.mp4`]);
  });
});

describe('a file that cannot be read fails by name, with the cause', () => {
  const whole = (name, ...args) =>
    readFileSync(make(name, lavfi(clock(4), BT709), lavfi(tones(4)), H264, '-g 1', ...args));
  const half = (bytes) => bytes.subarray(0, bytes.length / 2);

  it.each([
    ['no-index.mp4', () => half(whole('whole.mp4')), 'it has no index'],
    ['with-index.mp4', () => half(whole('indexed.mp4', '-movflags +faststart')), 'it should last 4 s but stops at'],
    ['half.mkv', () => half(whole('whole.mkv')), 'cut short'],
    ['empty.mp4', () => '', 'empty'],
    ['page.mp4', () => '<html><body>404 Not Found</body></html>', 'it holds text'],
    [
      'noise.mov',
      () => Uint8Array.from({ length: 50_000 }, (_, n) => (n * n) % 7),
      'not a video, sound or image format',
    ],
  ])('%s', async (name, content, cause) => {
    const message = await transcode(write(name, content())).catch((error) => error.message);
    expect(message).toEqual(expect.stringContaining(name));
    expect(message).toEqual(expect.stringContaining(cause));
  });

  it('and one that only holds less than it claims is never a plain success', async () => {
    const { job } = await transcode(write('half.mp3', half(readFileSync(make('whole.mp3', lavfi(tones(4)))))), {
      outputs: [{ format: 'wav' }],
    });
    expect(job.warnings).toEqual([
      { code: 'SOURCE_DAMAGED', message: expect.stringContaining('half.mp3 says it is 4') },
    ]);
  });
});
