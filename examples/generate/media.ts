// Makes the footage, music and voices that the examples name, so that none of it is kept in the repository.
// Usage: media.ts [--into FOLDER] [--scale 0.25] [EXAMPLE.json…]
import { execFileSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import * as drawings from './drawings.ts';
import * as scripts from './scripts.ts';

const examples = join(import.meta.dirname, '..');
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { into: { type: 'string', default: join(examples, 'media') }, scale: { type: 'string', default: '1' } },
});
const folder = resolve(values.into);
mkdirSync(folder, { recursive: true });
const scratch = mkdtempSync(join(folder, '.making-'));

let files = 0;
function temporary(extension: string, content = ''): string {
  const path = join(scratch, `${(files += 1)}.${extension}`);
  writeFileSync(path, content);
  return path;
}

const ffmpeg = (...args: (string | string[])[]) =>
  execFileSync('ffmpeg', ['-nostdin', '-v', 'error', '-y', ...args.flat()]);

function raster(drawing: string, zoom = 1.2): string {
  const path = temporary('png');
  execFileSync('rsvg-convert', ['-z', String(zoom * Number(values.scale)), '-o', path, temporary('svg', drawing)]);
  return path;
}

/** Each layer drifts left, the nearer ones faster, or with `sway` rocks to and fro. */
const film =
  (view: drawings.View, seconds: number, { zoom = 1.2, sway = false, sound = (): string[] => [] } = {}) =>
  (path: string) => {
    const inputs = [view.backdrop, ...view.layers].flatMap((drawing) => ['-i', raster(drawing, zoom)]);
    const drift = (n: number) => (sway ? '(0.5+0.3*sin(t*1.3))' : `t/${seconds}*${(n + 1) / view.layers.length}`);
    const graph = [
      `[0]scale=out_color_matrix=bt709,format=yuv420p,crop=trunc(iw/2)*2:trunc(ih/2)*2,loop=-1:1,setpts=N/30/TB,fps=30[v0]`,
      ...view.layers.map((_, n) => `[v${n}][${n + 1}]overlay=x='(W-w)*${drift(n)}'[v${n + 1}]`),
    ];
    const audio = sound();
    const maps = [
      '-map',
      `[v${view.layers.length}]`,
      ...(audio.length > 0 ? ['-map', `${view.layers.length + 1}:a`] : []),
    ];
    ffmpeg(
      inputs,
      audio,
      '-filter_complex',
      graph.join(';'),
      maps,
      '-t',
      String(seconds),
      '-preset',
      'superfast',
      '-g',
      '60',
      path,
    );
  };

function spoken(line: string, voice: string) {
  const path = temporary('wav');
  const ends = execFileSync('flite', ['-voice', voice, '-psdur', '-t', line, '-o', path], { encoding: 'utf8' });
  return { path, seconds: Number(ends.trim().split(':').at(-1)) };
}

const speech = (script: scripts.Script, voice: string, seconds: number) => (path: string) => {
  const delays = script.map(([start], n) => `[${n}]adelay=${start * 1000}[a${n}];`).join('');
  const mix = `${script.map((_, n) => `[a${n}]`).join('')}amix=${script.length}:normalize=0,aresample=48000,apad=whole_dur=${seconds}`;
  ffmpeg(
    script.flatMap(([, line]) => ['-i', spoken(line, voice).path]),
    '-filter_complex',
    delays + mix,
    path,
  );
};

const saying =
  (...args: Parameters<typeof speech>) =>
  () => {
    const path = temporary('wav');
    speech(...args)(path);
    return ['-i', path];
  };

const subtitles =
  (...parts: [scripts.Script, voice: string][]) =>
  (path: string) => {
    const time = (seconds: number) => new Date(seconds * 1000).toISOString().slice(11, 23).replace('.', ',');
    const cues = parts.flatMap(([script, voice]) =>
      script.map(([start, line]) => ({ start, end: start + spoken(line, voice).seconds, line })),
    );
    const blocks = cues
      .sort((a, b) => a.start - b.start)
      .map((cue, n) => `${n + 1}\n${time(cue.start)} --> ${time(cue.end)}\n${cue.line}\n`);
    writeFileSync(path, blocks.join('\n'));
  };

/** Plucked arpeggios over a bass, through four chords of two seconds each. */
const music = (seconds: number) => (path: string) => {
  const root = '220*pow(2,if(lt(mod(t,8),2),0,if(lt(mod(t,8),4),7,if(lt(mod(t,8),6),2,5)))/12)';
  const pluck = `sin(2*PI*${root}*(1+mod(floor(t*4),4)/2)*mod(t,0.25))*exp(-14*mod(t,0.25))`;
  const bass = `sin(PI*${root}*mod(t,2))*sin(PI*mod(t,2)/2)`;
  ffmpeg(
    '-f',
    'lavfi',
    '-i',
    `aevalsrc='0.22*${pluck}+0.14*${bass}':s=48000:d=${seconds},aecho=1:0.8:375:0.3,atrim=end=${seconds}`,
    '-ac',
    '2',
    path,
  );
};

const photo = (drawing: string, zoom: number) => (path: string) =>
  ffmpeg('-i', raster(drawing, zoom), '-q:v', '2', '-update', '1', path);

const MAKERS: Record<string, (path: string) => void> = {
  'harbour.mp4': film(drawings.harbour, 8),
  'hills.mp4': film(drawings.hills, 8),
  'city.mp4': film(drawings.city, 8),
  'dunes.jpg': photo(drawings.dunes, 2),
  'cover.jpg': photo(drawings.cover, 1),
  'logo.svg': (path) => writeFileSync(path, drawings.logo),
  'music.mp3': music(16),
  'jingle.mp3': music(6),
  'voice-over.wav': speech(scripts.voiceOver, 'slt', 26),
  'talk.mp4': film(drawings.speaker, 90, { zoom: 0.8, sway: true, sound: saying(scripts.talk, 'rms', 90) }),
  'talk.srt': subtitles([scripts.talk, 'rms']),
  'host.wav': speech(scripts.host, 'slt', 60),
  'guest.wav': speech(scripts.guest, 'rms', 60),
  'episode.srt': subtitles([scripts.host, 'slt'], [scripts.guest, 'rms']),
  'interview.mp4': film(drawings.speaker, 16, { sway: true, sound: saying(scripts.answers, 'rms', 16) }),
  'screen.mp4': film(drawings.screen, 11),
  'webcam.mp4': film(drawings.speaker, 11, { zoom: 0.4, sway: true, sound: saying(scripts.walkthrough, 'slt', 11) }),
};

try {
  const timelines = (positionals.length > 0 ? positionals : globSync(join(examples, '*.json'))).map((path) =>
    readFileSync(path, 'utf8'),
  );
  for (const [name, make] of Object.entries(MAKERS)) {
    if (existsSync(join(folder, name)) || !timelines.some((timeline) => timeline.includes(`"media/${name}"`))) continue;
    console.log(`Making ${name}`);
    make(join(scratch, name));
    renameSync(join(scratch, name), join(folder, name));
  }
} finally {
  rmSync(scratch, { recursive: true });
}
