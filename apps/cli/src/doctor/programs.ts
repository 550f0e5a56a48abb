import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Fault, type Check } from './check.js';

const ENCODERS = ['libx264', 'libvpx-vp9', 'prores_aw', 'gif', 'mjpeg', 'aac', 'libmp3lame', 'libopus', 'flac'];
const FONTS = ['Noto Sans', 'Noto Serif', 'Noto Sans Arabic', 'Noto Sans CJK SC', 'Noto Color Emoji'];
const OLDEST_FFMPEG = 9;

const TOOLCHAIN =
  'Use the programs of environment.yml: unset RENDERHALL_TOOLCHAIN, or delete the toolchain in ~/.cache/renderhall to have it installed again.';

async function outputOf(program: string, ...args: string[]): Promise<string> {
  const running = promisify(execFile)(program, args, { timeout: 120_000, maxBuffer: 64e6 });
  const { stdout } = await running.catch((error: NodeJS.ErrnoException) => {
    throw error.code === 'ENOENT' ? new Error(`${program} is not installed.`) : error;
  });
  return stdout;
}

function requireAll(wanted: string[], found: string[]): string {
  const missing = wanted.filter((name) => !found.includes(name));
  if (missing.length > 0) throw new Fault(`Missing: ${missing.join(', ')}.`, TOOLCHAIN);
  return wanted.join(', ');
}

/** What a worker on this machine would run. */
export const programChecks: Check[] = [
  {
    name: 'confinement',
    fix: 'Install util-linux, which has setpriv and prlimit.',
    async run() {
      await outputOf('setpriv', '--pdeathsig', 'KILL', 'prlimit', '--core=0', 'nice', 'true');
      return 'setpriv and prlimit work';
    },
  },
  {
    name: 'ffmpeg',
    fix: TOOLCHAIN,
    async run() {
      await outputOf('ffprobe', '-version');
      const version = (await outputOf('ffmpeg', '-version')).split(' ')[2] ?? '';
      if (parseInt(version.replace(/^n/, '')) >= OLDEST_FFMPEG) return version;
      throw new Fault(`It is ${version}, and Renderhall is tested with ${OLDEST_FFMPEG}.`, TOOLCHAIN, 'warning');
    },
  },
  {
    name: 'encoders',
    needs: 'ffmpeg',
    fix: TOOLCHAIN,
    async run() {
      const found = requireAll(ENCODERS, (await outputOf('ffmpeg', '-hide_banner', '-encoders')).split(/\s+/));
      await outputOf('ffmpeg', ...'-v error -f lavfi -i color=s=64x64:d=0.1 -c:v libx264 -f null -'.split(' '));
      return found;
    },
  },
  {
    name: 'text',
    fix: TOOLCHAIN,
    async run() {
      for (const program of ['pango-view', 'rsvg-convert']) await outputOf(program, '--version');
      return 'pango-view, rsvg-convert';
    },
  },
  {
    name: 'fonts',
    fix: TOOLCHAIN,
    run: async () => requireAll(FONTS, (await outputOf('fc-list', '-f', '%{family}\n')).split(/[,\n]/)),
  },
  {
    name: 'voice',
    fix: TOOLCHAIN,
    run: async () => `flite, with ${requireAll(['slt'], (await outputOf('flite', '-lv')).split(/\s+/))}`,
  },
];
