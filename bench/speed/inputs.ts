import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import envPaths from 'env-paths';
import { ffmpeg } from '../support/measure.js';

// The real footage and photos come from two Debian packages, forensics-samples-files and python3-imageio.

export const folder = join(envPaths('renderhall', { suffix: '' }).cache, 'bench');

function real(pattern: string): string[] {
  const packages = join(folder, 'packages');
  if (!existsSync(packages)) {
    execFileSync('apt-get', ['download', 'forensics-samples-files', 'python3-imageio'], {
      cwd: folder,
      stdio: 'ignore',
    });
    for (const file of globSync(join(folder, '*.deb'))) execFileSync('dpkg-deb', ['-x', file, packages]);
  }
  return globSync(join(packages, '**', pattern)).sort();
}

const TAGS = 'setsar=1,setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=bt709';
/** As a camera writes it: 12 Mbit/s, with a keyframe every two seconds. */
const CAMERA =
  '-an -r 30 -frames:v 300 -c:v libx264 -preset superfast -b:v 12M -maxrate 14M -bufsize 14M -g 60 -sc_threshold 0 -bf 2'.split(
    ' ',
  );

const clip = (input: () => string[], filters: string) => () => [
  ...input(),
  '-vf',
  `${filters},format=yuv420p,${TAGS}`,
  ...CAMERA,
];
const phone = () => ['-i', real('VID_*.mp4')[0]!];
/** The phone's clip is short, so it plays forwards and back. */
const TO_AND_FRO = 'split[a][b];[b]reverse[c];[a][c]concat,loop=-1:82,setpts=N/30/TB';
const bird = () => ['-stream_loop', '1', '-i', real('cockatoo.mp4')[0]!];
const BIRD = 'setpts=N/30/TB,scale=1920:1080,noise=c0s=3:c0f=t';
const TEXTURE =
  'color=gray:s=96x72:r=30,trim=end_frame=1,format=yuv444p,noise=alls=100:all_seed=1,eq=saturation=0.5,scale=2400:1400,format=yuv420p,noise=c0s=10';

function speech(seconds: number, rate: number, filters = 'anull'): string[] {
  const lines =
    'It starts before sunrise, down at the harbour. The boats go out, one by one. By noon, the market is full.';
  execFileSync('flite', ['-voice', 'slt', '-t', lines, '-o', join(folder, 'flite.wav')]);
  return [
    '-i',
    join(folder, 'flite.wav'),
    '-af',
    `apad=pad_dur=1,aloop=-1:1000000,aresample=${rate},${filters}`,
    '-t',
    String(seconds),
  ];
}

function joined(names: string[]): string[] {
  writeFileSync(join(folder, 'list'), names.map((name) => `file '${input(name)}'\n`).join(''));
  return [
    '-f',
    'concat',
    '-safe',
    '0',
    '-i',
    join(folder, 'list'),
    '-stream_loop',
    '1',
    '-i',
    input('music.wav'),
    '-t',
    String(names.length * 10),
    '-c:v',
    'copy',
    '-b:a',
    '160k',
  ];
}

export const CLIPS = [1, 2, 3, 4, 5, 6].map((n) => `clip${n}.mp4`);
export const PHOTOS = [1, 2, 3, 4, 5, 6, 7, 8].map((n) => `photo${n}.jpg`);

const RECIPES: Record<string, () => string[]> = {
  'clip1.mp4': clip(phone, TO_AND_FRO),
  'clip2.mp4': clip(bird, BIRD),
  'clip3.mp4': clip(phone, `hflip,${TO_AND_FRO}`),
  'clip4.mp4': clip(bird, `trim=4,hflip,${BIRD}`),
  'clip5.mp4': clip(phone, `hue=h=20,${TO_AND_FRO}`),
  'clip6.mp4': clip(bird, `trim=8,hue=h=20,${BIRD}`),
  'grainy.mp4': clip(
    () => ['-f', 'lavfi', '-i', TEXTURE],
    "loop=-1:1,setpts=N/30/TB,crop=1920:1080:'240+220*sin(t*0.6)':'160+140*cos(t*0.4)',noise=c0s=3:c0f=t",
  ),
  'dark.mp4': clip(
    phone,
    `${TO_AND_FRO},lutyuv=y=16+(val-16)*0.25:u=128+(val-128)*0.3:v=128+(val-128)*0.3,noise=c0s=4:c0f=t`,
  ),
  'fast.mp4': clip(bird, `framestep=3,loop=-1:90,${BIRD}`),
  'screen.mp4': clip(() => ['-stream_loop', '1', '-i', real('movie-hello.mp4')[0]!], 'setpts=N/30/TB,scale=1920:1080'),
  'long.mp4': () => joined(CLIPS),
  ...Object.fromEntries(
    ['grainy', 'dark', 'fast', 'screen'].map((kind) => [`${kind}-30.mp4`, () => joined(Array(3).fill(`${kind}.mp4`))]),
  ),
  ...Object.fromEntries(
    PHOTOS.map((name, n) => [
      name,
      () => [
        '-i',
        real('IMG_20*.jpg')[n % 4]!,
        '-vf',
        `scale=4000:3000,setsar=1${n > 3 ? ',hflip' : ''}`,
        '-q:v',
        '3',
        '-pix_fmt',
        'yuvj420p',
        '-update',
        '1',
      ],
    ]),
  ),
  'narration.wav': () => speech(36, 48_000),
  'speech.wav': () => speech(1200, 44_100, "volume='0.35+0.15*sin(t*PI/10)':eval=frame"),
  'music.wav': () => [
    '-f',
    'lavfi',
    '-i',
    "aevalsrc='0.2*sin(2*PI*220*t)+0.1*sin(2*PI*330*t)*exp(-4*mod(t,0.5))|0.2*sin(2*PI*277*t)+0.05*(random(0)-0.5)*exp(-20*mod(t,0.5))':s=48000:d=36",
  ],
  'short.mp4': () => [
    '-i',
    input('long.mp4'),
    '-t',
    '5',
    '-vf',
    'scale=1280:720',
    '-preset',
    'superfast',
    '-b:v',
    '10M',
  ],
};

/** The path of an input, which is made the first time that it is asked for. */
export function input(name: string): string {
  const path = join(folder, name);
  if (existsSync(path)) return path;
  mkdirSync(folder, { recursive: true });
  console.error(`Making ${name}`);
  ffmpeg(RECIPES[name]!(), join(folder, `part-${name}`));
  renameSync(join(folder, `part-${name}`), path);
  return path;
}

/** The long clip at 360p, repeated to at least this length. */
export function smallFootage(seconds: number, folder: string): string {
  const [minute, footage] = [join(folder, 'minute.mp4'), join(folder, 'footage.mp4')];
  ffmpeg(['-i', input('long.mp4'), '-s', '640x360', '-preset', 'superfast', '-g', '30', '-c:a', 'copy'], minute);
  ffmpeg(['-stream_loop', '-1', '-i', minute, '-t', `${seconds + 1}`, '-c', 'copy'], footage);
  return footage;
}
