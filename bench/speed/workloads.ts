import { spawnSync } from 'node:child_process';
import { ffmpeg } from '../support/measure.js';
import { CLIPS, input, PHOTOS } from './inputs.js';

/** One edit, as a Renderhall request and as the ffmpeg commands that a competent user would write. */
export type Workload = {
  name: string;
  target: number;
  tool: 'render' | 'transcode';
  /** Sources are names of inputs. */
  request: object;
  /** Rendered first and not timed, to warm the cache. */
  warmUp?: object;
  /** Writes `${stem}-N` for each output, with these video encoder arguments. */
  baseline: (stem: string, video: string[]) => void;
  /** Text and motion are drawn differently on the two sides, so each is compared with its own lossless render. */
  drawsItsOwn?: boolean;
};

export const X264 = '-c:v libx264 -preset veryfast -crf 20 -pix_fmt yuv420p -movflags +faststart -f mp4'.split(' ');
export const AAC = '-c:a aac -b:a 160k -ar 48000 -ac 2'.split(' ');
const BT709 = 'setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709';
const BOXED = 'fontsize=48:fontcolor=white:box=1:boxcolor=black@0.6:boxborderw=16';
const FADE = { type: 'fade', duration: 0.5 };

/** Encodes a graph's `[v]` and `[a]`. */
function render(inputs: string[], graph: string, video: string[], stem: string): void {
  ffmpeg(inputs, ['-filter_complex', graph, '-map', '[v]', '-map', '[a]'], video, AAC, `${stem}-0`);
}

function crossfades(offsets: number[]): string {
  const steps = offsets.map(
    (offset, n) => `[${n === 0 ? 's0' : `x${n}`}][s${n + 1}]xfade=duration=0.5:offset=${offset}[x${n + 1}];`,
  );
  return `${steps.join('')}[x${offsets.length}]format=yuv420p,${BT709}[v]`;
}

const STARTS = [1.3, 0.7, 2.4, 1.1, 0.5, 3.2];
const LOWER_THIRDS: Record<number, string> = { 1: 'The harbour, at dawn', 4: 'The market, at noon' };

/** `busy` enlarges every clip by a tenth and captions it throughout, which leaves nothing to copy. */
function promo(title: string, busy = false): Pick<Workload, 'tool' | 'request' | 'baseline' | 'drawsItsOwn'> {
  const clips = CLIPS.map((source, n) => {
    const lower = LOWER_THIRDS[n] ? [{ text: LOWER_THIRDS[n], style: 'lower-third', start: 1, duration: 3 }] : [];
    const extra = busy && {
      crop: { x: 96, y: 54, width: 1728, height: 972 },
      layers: [...lower, { text: `Clip ${n + 1} of 6`, style: 'caption' }],
    };
    return { source, from: STARTS[n], duration: 6, transition: FADE, layers: lower, ...extra };
  });
  const scenes = [{ background: '#102040', duration: 3, layers: [{ text: title }] }, ...clips];
  const timeline = {
    scenes,
    narration: { source: 'narration.wav' },
    audio: [{ source: 'music.wav', volume: 0.5, duck: true }],
  };
  const baseline = (stem: string, video: string[]) => {
    const chains = CLIPS.map((_, n) => {
      const lower = LOWER_THIRDS[n]
        ? `,drawtext=text='${LOWER_THIRDS[n]}':${BOXED}:x=120:y=900:enable='between(n,30,119)'`
        : '';
      const extra = busy
        ? `,crop=1728:972,scale=1920:1080,drawtext=text='Clip ${n + 1} of 6':${BOXED}:x=(w-tw)/2:y=980`
        : '';
      return `[${n}:v]settb=1/30${extra}${lower}[s${n + 1}];`;
    });
    const graph = [
      `color=0x102040:s=1920x1080:r=30:d=3,${BT709},drawtext=text='${title}':fontsize=96:fontcolor=white:x=(w-tw)/2:y=(h-th)/2,settb=1/30[s0];`,
      ...chains,
      crossfades([2.5, 8, 13.5, 19, 24.5, 30]),
      ';[6:a]aformat=channel_layouts=stereo,asplit[voice][key];[7:a]volume=0.5[bed]',
      ';[bed][key]sidechaincompress=threshold=0.02:ratio=8:attack=20:release=400[ducked];[voice][ducked]amix=normalize=0,apad=whole_dur=36[a]',
    ];
    const inputs = CLIPS.flatMap((name, n) => ['-ss', String(STARTS[n]), '-t', '6', '-i', input(name)]);
    render([...inputs, '-i', input('narration.wav'), '-i', input('music.wav')], graph.join(''), video, stem);
  };
  return { tool: 'render', request: { timeline }, baseline, drawsItsOwn: true };
}

function slideshow(moves: boolean): ReturnType<typeof promo> {
  const scenes = PHOTOS.map((source, n) => ({
    source,
    duration: 5,
    fit: 'cover',
    ...(moves && { motion: n % 2 ? 'pan-right' : 'zoom-in' }),
    ...(n > 0 && { transition: FADE }),
    layers: [{ text: `Slide ${n + 1} of 8`, style: 'caption' }],
  }));
  const baseline = (stem: string, video: string[]) => {
    const chains = PHOTOS.map((_, n) => {
      const caption = `drawtext=text='Slide ${n + 1} of 8':${BOXED}:x=(w-tw)/2:y=960`;
      const move = n % 2 ? "z=1.2:x='(iw-iw/zoom)*on/149'" : "z='1+0.2*on/149':x='(iw-iw/zoom)/2'";
      // zoompan moves in whole pixels, so the usual recipe enlarges the photo first.
      const slide = moves
        ? `scale=8000:-2:out_color_matrix=bt709:out_range=tv,format=yuv420p,zoompan=${move}:y='(ih-ih/zoom)/2':d=150:s=1920x1080:fps=30,${BT709},${caption}`
        : `scale=1920:1080:out_color_matrix=bt709:out_range=tv,format=yuv420p,${caption},loop=149:1,setpts=N/30/TB,fps=30`;
      return `[${n}:v]crop=iw:iw*9/16,${slide},setsar=1[s${n}];`;
    });
    const graph = `${chains.join('')}${crossfades([4.5, 9, 13.5, 18, 22.5, 27, 31.5])};[8:a]apad=whole_dur=36.5[a]`;
    const inputs = PHOTOS.flatMap((name) => ['-framerate', '30', '-i', input(name)]);
    render([...inputs, '-i', input('narration.wav')], graph, video, stem);
  };
  return {
    tool: 'render',
    request: { timeline: { scenes, narration: { source: 'narration.wav' } } },
    baseline,
    drawsItsOwn: true,
  };
}

function resize(source: string, heights: number[]): ReturnType<typeof promo> {
  return {
    tool: 'transcode',
    request: { source, to: 30, outputs: heights.map((height) => ({ height })) },
    baseline: (stem, video) =>
      heights.forEach((height, n) => {
        const width = Math.floor((height * 16) / 9 / 2) * 2;
        ffmpeg(
          '-t',
          '30',
          '-i',
          input(source),
          '-vf',
          `scale=${width}:${height}`,
          video,
          '-c:a',
          'copy',
          `${stem}-${n}`,
        );
      }),
  };
}

function twoPassLoudnorm(stem: string): void {
  const target = 'loudnorm=I=-16:TP=-1:LRA=11';
  const { stderr } = spawnSync(
    'ffmpeg',
    ['-nostdin', '-nostats', '-i', input('speech.wav'), '-af', `${target}:print_format=json`, '-f', 'null', '-'],
    { encoding: 'utf8' },
  );
  const found = JSON.parse(/\{[^{]*\}/.exec(stderr)![0]);
  const measured = `measured_I=${found.input_i}:measured_TP=${found.input_tp}:measured_LRA=${found.input_lra}:measured_thresh=${found.input_thresh}`;
  ffmpeg(
    '-i',
    input('speech.wav'),
    '-ar',
    '44100',
    '-af',
    `${target}:${measured}:offset=${found.target_offset}:linear=true`,
    '-b:a',
    '128k',
    '-f',
    'mp3',
    `${stem}-0`,
  );
}

const RANGES = [3.3, 21.7, 44.5];

export const WORKLOADS: Workload[] = [
  { name: 'A', target: 2.5, ...promo('Spring Launch') },
  { name: 'A-busy', target: 1.5, ...promo('Spring Launch', true) },
  { name: 'B', target: 4, ...slideshow(true) },
  { name: 'B-static', target: 3, ...slideshow(false) },
  { name: 'C', target: 10, ...promo('Summer Launch'), warmUp: promo('Spring Launch').request },
  {
    name: 'D',
    target: 4,
    tool: 'render',
    request: { timeline: { scenes: RANGES.map((from) => ({ source: 'long.mp4', from, duration: 12 })) } },
    baseline: (stem, video) => {
      const inputs = RANGES.flatMap((from) => ['-ss', String(from), '-t', '12', '-i', input('long.mp4')]);
      render(inputs, 'concat=n=3:v=1:a=1[v][a]', ['-r', '30', ...video], stem);
    },
  },
  {
    name: 'E',
    target: 4,
    tool: 'transcode',
    request: { source: 'speech.wav', loudness: -16, outputs: [{ format: 'mp3' }] },
    baseline: twoPassLoudnorm,
  },
  { name: 'F', target: 1.5, ...resize('long.mp4', [720]) },
  { name: 'F-three', target: 2.5, ...resize('long.mp4', [720, 480, 360]) },
  ...['grainy', 'dark', 'fast', 'screen'].map((kind) => ({
    name: `F-${kind}`,
    target: 1.5,
    ...resize(`${kind}-30.mp4`, [720]),
  })),
];
