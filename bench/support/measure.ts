import { execFileSync } from 'node:child_process';
import { createHash, randomBytes } from 'node:crypto';
import { createReadStream, createWriteStream, readFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';

export async function timed<T>(work: () => T | Promise<T>): Promise<[seconds: number, result: T]> {
  const start = performance.now();
  const result = await work();
  return [(performance.now() - start) / 1000, result];
}

export function ffmpeg(...args: (string | string[])[]): void {
  execFileSync('ffmpeg', ['-nostdin', '-v', 'error', '-y', ...args.flat()], { stdio: 'inherit' });
}

export async function sha256Of(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1 << 20 }), hash);
  return hash.digest('hex');
}

function read(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

type Pid = number | string | undefined;
const megabytesOf = (field: string, pid: Pid) =>
  Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read(`/proc/${pid}/status`))?.[1] ?? 0) * 0.001_024;

/** The most memory that a process has ever held, as the kernel counts it. */
export const peakMegabytes = (pid: Pid): number => megabytesOf('VmHWM', pid);
export const megabytesNow = (pid: Pid): number => megabytesOf('VmRSS', pid);

/** Takes samples until it is disposed of. */
export function sampleEvery(ms: number, take: () => number | Promise<number>) {
  const samples: number[] = [];
  const timer = setInterval(() => void Promise.resolve(take()).then((sample) => samples.push(sample)), ms);
  const peak = () => samples.reduce((most, each) => (each > most ? each : most), 0);
  return { samples, peak, [Symbol.dispose]: () => clearInterval(timer) };
}

/** Samples the largest peak among a worker's programs. */
export function watchChildren(pid: () => Pid) {
  const children = () => read(`/proc/${pid()}/task/${pid()}/children`).split(' ');
  return sampleEvery(50, () => Math.max(...children().map(peakMegabytes)));
}

/** Prints rows as a Markdown table, each as soon as it is known. */
export function table(...columns: string[]): (...cells: (string | number)[]) => void {
  const print = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);
  print(...columns);
  print(...columns.map(() => '---'));
  return print;
}

/** Runs a round several times, and gives the median of each of its figures. */
export async function medians<Figures extends Record<string, number>>(
  round: () => Promise<Figures>,
  rounds = Number(process.env.ROUNDS ?? 3),
): Promise<Figures> {
  const all: Figures[] = [];
  while (all.length < rounds) all.push(await round());
  return Object.fromEntries(Object.keys(all[0]!).map((key) => [key, median(all.map((each) => each[key]!))])) as Figures;
}

/** A file that does not compress. */
export async function writeNoise(path: string, size: number, start?: Buffer): Promise<string> {
  await pipeline(function* () {
    for (let at = 0; at < size; at += 1e6) {
      const chunk = randomBytes(Math.min(1e6, size - at));
      if (at === 0) start?.copy(chunk);
      yield chunk;
    }
  }, createWriteStream(path));
  return path;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1]! + sorted[sorted.length >> 1]!) / 2;
}
